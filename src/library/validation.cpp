// The step that holds values to a JSON Schema.

#include <algorithm>
#include <utility>

#include "formats/serde/serde.hpp"
#include "jsonschema/schema.hpp"
#include "library/cells.hpp"
#include "library/operations.hpp"

namespace weir::library {
namespace {

using operators::Context;
using operators::Operator;

const Type& type_of_member(const Type& type, std::string_view name) {
  static const Type unknown;
  if (type.is(TypeKind::map)) return type.element();
  const auto field = std::ranges::find(type.fields(), name, &Field::name);
  return field != type.fields().end() ? field->type : unknown;
}

/// Copies the JSON of a value, and gives the end of the copy. A struct's member that is a std::nullopt is one
/// that the object lacks.
json::Node* copy_what_is_present(json::Value whole, const Type& type, json::Node* out) {
  const bool is_array = type.is(TypeKind::array) && whole.is(json::Kind::array);
  const bool is_struct = type.is(TypeKind::structure);
  if (!is_array && !((is_struct || type.is(TypeKind::map)) && whole.is(json::Kind::object)))
    return std::copy_n(whole.node(), whole.node()->extent, out);

  json::Node& copy = *out++ = *whole.node();
  if (is_array) {
    for (const json::Value element : whole.elements())
      out = copy_what_is_present(element, type.element(), out);
  } else {
    copy.text = nullptr;  // it may no longer have its shape
    for (const json::Member member : whole.members()) {
      if (is_struct && member.value.is(json::Kind::null)) {
        --copy.size;
        continue;
      }
      *out++ = *member.key().node();
      out = copy_what_is_present(member.value, type_of_member(type, member.name), out);
    }
  }
  copy.extent = static_cast<std::uint32_t>(out - &copy) & json::Node::max_extent;
  return out;
}

json::Value without_absent_members(json::Value whole, const Type& type, Arena& arena) {
  if (!type.is_nested()) return whole;
  json::Node* copy = arena.array<json::Node>(whole.node()->extent).data();
  copy_what_is_present(whole, type, copy);
  return json::Value(copy);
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
        validator_.check(without_absent_members(*payload_.json(), type_, context.arena()));
    if (!violation) return next_.push(row, context);
    return std::move(*violation).as_fault(FaultStage::validate);
  }

 private:
  jsonschema::Validator validator_;
  const Type& type_;
  Packing packing_;
  Operator& next_;
  std::unique_ptr<formats::Encoder> encoder_;
  formats::Payload payload_;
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
