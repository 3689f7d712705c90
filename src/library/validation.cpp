// The step that holds values to a JSON Schema.

#include <utility>

#include "formats/serde/serde.hpp"
#include "jsonschema/schema.hpp"
#include "library/cells.hpp"
#include "library/operations.hpp"

namespace weir::library {
namespace {

using operators::Context;
using operators::Operator;

/// A member that is a std::nullopt is one that the object lacks, unless the schema is given text.
json::Value without_absent_members(json::Value object, Value value, const Type& type,
                                   std::vector<std::string>& absent, Arena& arena) {
  if (!type.is(TypeKind::structure)) return object;
  absent.clear();
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    if (value.as_items()[i].is_null()) absent.push_back(type.fields()[i].name);
  }
  return object.without(absent, arena);
}

class Validating final : public Operator {
 public:
  Validating(const jsonschema::Schema& schema, const Type& type, Packing packing, Operator& next)
      : validator_(schema), type_(type), packing_(packing), next_(next) {
    if (!type.is(TypeKind::string) && !type.is(TypeKind::bytes))
      encoder_ = formats::make_encoder({.columns = {{.name = "value", .type = type}}, .wrapped = false});
  }

  Verdict push(const Row& row, Context& context) override {
    const Value value = value_in(row, packing_);
    if (value.is_null()) return Fault{.stage = FaultStage::validate, .message = "the value is null"};
    Bytes text;
    if (!encoder_) {
      text = value.as_text();
    } else if (Verdict fault = encoder_->encode({&value, 1}, text)) {
      return fault;
    }
    payload_.reset(*text);
    if (!payload_.json()) return payload_.json_fault();
    std::optional<jsonschema::Violation> violation =
        validator_.check(without_absent_members(*payload_.json(), value, type_, absent_, context.arena()));
    if (!violation) return next_.push(row, context);
    return Fault{.stage = FaultStage::validate,
                 .message = std::move(violation->message),
                 .path = std::move(violation->path),
                 .keyword = std::move(violation->keyword)};
  }

 private:
  jsonschema::Validator validator_;
  const Type& type_;
  Packing packing_;
  Operator& next_;
  std::unique_ptr<formats::Encoder> encoder_;
  formats::Payload payload_;
  std::vector<std::string> absent_;
};

class Validation final : public operators::OperatorMaker {
 public:
  Validation(jsonschema::Schema schema, Type type, Packing packing)
      : schema_(std::move(schema)), type_(std::move(type)), packing_(packing) {}

  [[nodiscard]] std::unique_ptr<Operator> make(Operator& next) const override {
    return std::make_unique<Validating>(schema_, type_, packing_, next);
  }

 private:
  jsonschema::Schema schema_;
  Type type_;
  Packing packing_;
};

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

Flow add_validation(const Flow& from, std::string schema_file, ValidationOptions options) {
  const library::Step& before = library::step_of(from);
  library::Step step{.label = "validate", .key = before.key, .value = before.value, .is_plain = true};
  step.bind = [file = std::move(schema_file), value = before.value, options](
                  std::vector<library::Rows> inputs, plan::Catalog& catalog) {
    const auto schema = jsonschema::Schema::from_file(file, {.assert_formats = options.assert_formats});
    for (const std::filesystem::path& path : schema.files()) catalog.plan().files.push_back(path);
    for (const std::string& warning : schema.warnings()) catalog.warn({.message = warning});
    library::Rows& rows = inputs.front();
    library::append_operation(
        {.maker = std::make_shared<library::Validation>(schema, library::type_of(value), rows.packing()),
         .label = "validate against the schema " + file},
        rows);
    return std::move(rows);
  };
  return library::add_step({&from, 1}, std::move(step));
}

}  // namespace weir::v1::detail
