#include "formats/json/json_schema.hpp"

#include <fmt/format.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "formats/json/json_codec.hpp"
#include "formats/json/place.hpp"
#include "json/writer.hpp"
#include "jsonschema/registry.hpp"
#include "jsonschema/schema.hpp"

namespace weir::formats::json_schema {
namespace {

using jsonschema::Bundle;

Verdict validate(jsonschema::Validator& validator, Payload& payload, FaultStage stage) {
  const std::optional<json::Value>& json = payload.json();
  Fault fault;
  if (!json) {
    fault = payload.json_fault();
    if (stage == FaultStage::encode) fault.stage = stage;
  } else if (std::optional<jsonschema::Violation> violation = validator.check(*json)) {
    fault = std::move(*violation).as_fault(stage);
  } else {
    return std::nullopt;
  }
  return fault;
}

class ValidatingDecoder final : public Decoder {
 public:
  ValidatingDecoder(const jsonschema::Schema& rules, std::unique_ptr<Decoder> decoder)
      : validator_(rules), decoder_(std::move(decoder)) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    if (Verdict fault = validate(validator_, payload, FaultStage::validate)) return fault;
    return decoder_->decode(payload, columns, arena);
  }

 private:
  jsonschema::Validator validator_;
  std::unique_ptr<Decoder> decoder_;
};

class ValidatingEncoder final : public Encoder {
 public:
  ValidatingEncoder(const jsonschema::Schema& rules, std::unique_ptr<Encoder> encoder)
      : validator_(rules), encoder_(std::move(encoder)) {}

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    if (Verdict fault = encoder_->encode(columns, out)) return fault;
    if (!out) return std::nullopt;
    written_.reset(*out);
    return validate(validator_, written_, FaultStage::encode);
  }

 private:
  jsonschema::Validator validator_;
  std::unique_ptr<Encoder> encoder_;
  Payload written_;
};

/// What a schema says of itself and of its instances.
struct Outline {
  std::string title;
  Place root;
};

/// `add_root` hands a registry the schema, which is known to compile.
Outline outline_of(const jsonschema::Options& options,
                   const std::function<json::Value(jsonschema::Registry&)>& add_root) {
  std::deque<jsonschema::Document> documents;
  std::vector<std::string> warnings;
  jsonschema::Registry registry(options, documents, warnings);
  const json::Value root = add_root(registry);
  const std::optional<json::Value> title = root.is(json::Kind::object) ? root.find("title") : std::nullopt;
  Outline outline{.root = read_places(registry, root)};
  if (title && title->is(json::Kind::string)) outline.title = title->text();
  return outline;
}

class JsonSchema final : public Schema {
 public:
  JsonSchema(SchemaText text, jsonschema::Schema rules, Outline outline, bool checks_output)
      : text_(std::move(text)),
        rules_(std::move(rules)),
        outline_(std::move(outline)),
        checks_output_(checks_output) {}

  [[nodiscard]] const SchemaText& text() const override { return text_; }
  [[nodiscard]] std::string_view full_name() const override { return outline_.title; }

  [[nodiscard]] SchemaPtr find(std::string_view name) const override {
    const std::string_view short_name = full_name().substr(full_name().rfind('.') + 1);
    return !name.empty() && (name == full_name() || name == short_name) ? shared_from_this() : nullptr;
  }

  [[nodiscard]] Type type() const override {
    if (const std::optional<Type> found = outline_.root.type()) return *found;
    throw UsageError("the JSON Schema holds only itself, so it has no SQL type");
  }

  [[nodiscard]] std::unique_ptr<Decoder> make_decoder(const Layout& layout,
                                                      const DecoderOptions& options) const override {
    std::unique_ptr<Decoder> decoder = make_json_decoder(
        {.format = Format::json_sr, .columns = layout.columns, .wrapped = layout.wrapped}, options);
    if (!layout.validates) return decoder;
    return std::make_unique<ValidatingDecoder>(rules_, std::move(decoder));
  }

  [[nodiscard]] std::unique_ptr<Encoder> make_encoder(const Layout& layout) const override {
    std::unique_ptr<Encoder> encoder = make_json_encoder(layout, outline_.root);
    if (!checks_output_) return encoder;
    return std::make_unique<ValidatingEncoder>(rules_, std::move(encoder));
  }

 private:
  SchemaText text_;
  jsonschema::Schema rules_;
  Outline outline_;
  bool checks_output_;
};

// Both keep a schema that several refer to as one, or a ladder of references would double at each step.
template <class From, class To>
using Converted = std::map<const From*, std::shared_ptr<const To>>;

Bundle to_bundle(const SchemaText& text, Converted<SchemaText, Bundle>& converted) {
  Bundle bundle{.text = text.text};
  for (const SchemaText::Reference& reference : text.references) {
    std::shared_ptr<const Bundle>& inner = converted[reference.schema.get()];
    if (!inner) inner = std::make_shared<Bundle>(to_bundle(*reference.schema, converted));
    bundle.references.emplace_back(reference.name, inner);
  }
  return bundle;
}

SchemaText to_text(const Bundle& bundle, Converted<Bundle, SchemaText>& converted) {
  SchemaText text{.language = Language::json, .text = bundle.text};
  for (const auto& [name, reference] : bundle.references) {
    std::shared_ptr<const SchemaText>& inner = converted[reference.get()];
    if (!inner) inner = std::make_shared<SchemaText>(to_text(*reference, converted));
    text.references.push_back({.name = name, .schema = inner});
  }
  return text;
}

SchemaPtr compile(const SchemaText& text, bool checks_output) {
  const jsonschema::Options options{.default_draft = jsonschema::Draft::draft7};
  Converted<SchemaText, Bundle> converted;
  const Bundle bundle = to_bundle(text, converted);
  jsonschema::Schema rules = jsonschema::Schema::from_bundle(bundle, options);
  Outline outline = outline_of(options, [&](auto& registry) { return registry.add_bundle(bundle); });
  return std::make_shared<JsonSchema>(text, std::move(rules), std::move(outline), checks_output);
}

std::string keywords_for(const Type& type);

/// Every value of ksqlDB's may be NULL.
std::string nullable(const Type& type) {
  return fmt::format(R"("oneOf":[{{"type":"null"}},{{{}}}])", keywords_for(type));
}

std::string keywords_for_struct(std::span<const Field> fields) {
  std::string text = R"("type":"object","properties":{)";
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) text += ',';
    json::append_string(text, fields[i].written_name());
    text += fmt::format(R"(:{{"connect.index":{},{}}})", i, nullable(fields[i].type));
  }
  return text + '}';
}

std::string logical(std::string_view type, std::string_view name, std::string_view connect_type) {
  return fmt::format(
      R"("type":"{}","title":"org.apache.kafka.connect.data.{}","connect.version":1,"connect.type":"{}")",
      type, name, connect_type);
}

std::string keywords_for_union(std::span<const Field> branches) {
  std::string text = R"("oneOf":[)";
  for (std::size_t i = 0; i < branches.size(); ++i)
    text +=
        fmt::format(R"({}{{"connect.index":{},{}}})", i > 0 ? "," : "", i, keywords_for(branches[i].type));
  return text + ']';
}

std::string keywords_for(const Type& type) {
  switch (type.kind()) {
    case TypeKind::boolean: return R"("type":"boolean")";
    case TypeKind::integer: return R"("type":"integer","connect.type":"int32")";
    case TypeKind::bigint: return R"("type":"integer","connect.type":"int64")";
    case TypeKind::double_precision: return R"("type":"number","connect.type":"float64")";
    case TypeKind::bytes: return R"("type":"string","connect.type":"bytes")";
    case TypeKind::date: return logical("integer", "Date", "int32");
    case TypeKind::time: return logical("integer", "Time", "int32");
    case TypeKind::timestamp: return logical("integer", "Timestamp", "int64");
    case TypeKind::decimal:
      return fmt::format(R"({},"connect.parameters":{{"scale":"{}","connect.decimal.precision":"{}"}})",
                         logical("number", "Decimal", "bytes"), type.scale(), type.precision());
    case TypeKind::array: return fmt::format(R"("type":"array","items":{{{}}})", nullable(type.element()));
    case TypeKind::map: {
      // Its keys may be NULL to Kafka Connect, which therefore makes it an array of entries.
      const std::vector<Field> entry = {{.name = "key", .type = type.key()},
                                        {.name = "value", .type = type.element()}};
      return fmt::format(R"("type":"array","connect.type":"map","items":{{{}}})", keywords_for_struct(entry));
    }
    case TypeKind::structure:
      return is_union(type) ? keywords_for_union(type.fields()) : keywords_for_struct(type.fields());
    default: return R"("type":"string")";
  }
}

}  // namespace

SchemaPtr parse(const SchemaText& text) { return compile(text, /*checks_output=*/true); }

SchemaPtr load(const std::filesystem::path& file, std::vector<std::filesystem::path>& files_read) {
  const jsonschema::Options options;
  jsonschema::Schema rules = jsonschema::Schema::from_file(file, options);
  files_read.insert(files_read.end(), rules.files().begin(), rules.files().end());
  Converted<Bundle, SchemaText> converted;
  SchemaText text = to_text(rules.bundle(), converted);
  Outline outline = outline_of(options, [&](auto& registry) { return registry.add_file(file); });
  return std::make_shared<JsonSchema>(std::move(text), std::move(rules), std::move(outline), true);
}

SchemaPtr schema_for(const Layout& layout) {
  std::string text = "{";
  if (!layout.full_name.empty()) {
    json::append_string(text += R"("title":)", layout.full_name);
    text += ',';
  }
  text += layout.wrapped ? keywords_for(layout.root_type()) : nullable(layout.root_type());
  // The columns fit it by construction.
  return compile({.language = Language::json, .text = text + '}'}, /*checks_output=*/false);
}

}  // namespace weir::formats::json_schema
