#include "jsonschema/syntax.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "json/writer.hpp"
#include "jsonschema/ecma_regex.hpp"
#include "jsonschema/keywords.hpp"
#include "jsonschema/limits.hpp"
#include "jsonschema/name_table.hpp"
#include "jsonschema/number.hpp"
#include "jsonschema/types.hpp"

namespace weir::jsonschema {
namespace {

using json::Kind;
using json::Value;

std::string suggest_keyword(std::string_view name, Draft draft) {
  std::vector<std::string> candidates;
  for (const KeywordInfo& info : all_keywords()) {
    if (info.is_in(draft)) candidates.emplace_back(info.name);
  }
  return suggest(name, candidates);
}

class SyntaxChecker {
 public:
  SyntaxChecker(const Document& document, Dialect dialect, std::vector<std::string>& warnings)
      : document_(document), dialect_(dialect), warnings_(warnings) {}

  std::vector<Value> run(Value schema) {
    if (schema.is(Kind::boolean)) return {};
    if (!schema.is(Kind::object)) {
      const bool names_type = schema.is(Kind::string) && types::named(schema.text()) != 0;
      document_.refuse(schema, "a schema must be an object or a boolean, found " + json::describe(schema),
                       names_type ? fmt::format(R"(write {{"type": "{}"}})", schema.text()) : "");
    }
    const Keywords keywords(schema, dialect_);
    for (const json::Member member : members(schema)) {
      info_ = find_keyword(member.name);
      if (info_ != nullptr && keywords[info_->keyword]) {
        check(info_->form, member.value);
      } else if (warnings_.size() < limits::schema_warnings) {
        warn_of_ignored(member);
      }
    }
    return std::move(subschemas_);
  }

 private:
  void warn_of_ignored(json::Member member) {
    std::string why;
    if (info_ == nullptr) {
      why = member.name == "nullable" ? R"(add "null" to "type" instead)"
                                      : suggest_keyword(member.name, dialect_.draft);
      if (!why.empty()) why.insert(0, "it is not a keyword; ");
    } else if (!info_->is_in(dialect_.draft)) {
      why = fmt::format("it is not a keyword in {}", name_of(dialect_.draft));
    } else if (dialect_.draft <= Draft::draft7 && info_->vocabulary != core_vocabulary) {
      why = fmt::format(R"(in {}, "$ref" overrides the keywords beside it)", name_of(dialect_.draft));
    }
    if (!why.empty()) warn(warnings_, document_, member.value, quote(member.name) + " is ignored: " + why);
  }

  std::vector<json::Member> members(Value object) {
    NameTable seen;
    for (const json::Member member : object.members()) {
      if (const std::uint32_t before = seen.count(); seen.add(member.name) <= before) {
        warn(warnings_, document_, member.value,
             quote(member.name) + " is repeated, and only its last value counts");
      }
    }
    return distinct_members(object);
  }

  void expect(bool holds, Value value, std::string_view wanted, std::string_view hint = {}) const {
    if (holds) return;
    document_.refuse(value,
                     fmt::format(R"("{}" needs {}, found {})", info_->name, wanted, json::describe(value)),
                     std::string(hint));
  }

  void check(Form form, Value value) {
    switch (form) {
      case Form::anything: break;
      case Form::string: expect(value.is(Kind::string), value, "a string"); break;
      case Form::flag: expect(value.is(Kind::boolean), value, "true or false"); break;
      case Form::list: expect(value.is(Kind::array), value, "an array"); break;
      case Form::count:
        expect(value.is(Kind::number) && Number(value.text()).is_whole() && Number(value.text()).sign() >= 0,
               value, "an integer that is not negative");
        break;
      case Form::bound: check_bound(value); break;
      case Form::exclusive_bound: check_exclusive_bound(value); break;
      case Form::divisor: check_divisor(value); break;
      case Form::types: check_types(value); break;
      case Form::pattern: check_pattern(value); break;
      case Form::names: check_names(value); break;
      case Form::schema: subschemas_.push_back(value); break;
      case Form::schema_list:
        expect(value.is(Kind::array) && value.size() > 0, value, "an array of at least one schema");
        for (const Value element : value.elements()) subschemas_.push_back(element);
        break;
      case Form::items: check_items(value); break;
      default: check_map(form, value);
    }
  }

  void check_map(Form form, Value map) {
    expect(map.is(Kind::object), map, "an object");
    for (const json::Member member : members(map)) {
      if (form == Form::pattern_map) check_pattern(member.key());
      if (form == Form::flag_map) {
        check(Form::flag, member.value);
      } else if (form == Form::names_map || (form == Form::dependency_map && member.value.is(Kind::array))) {
        check_names(member.value);
      } else {
        subschemas_.push_back(member.value);
      }
    }
  }

  void check_items(Value value) {
    if (!value.is(Kind::array)) {
      subschemas_.push_back(value);
      return;
    }
    expect(dialect_.draft < Draft::draft2020_12, value, "one schema in draft 2020-12",
           R"(use "prefixItems" for a schema per position, or name an earlier draft in "$schema")");
    for (const Value element : value.elements()) subschemas_.push_back(element);
  }

  void check_bound(Value value) const {
    expect(value.is(Kind::number), value, "a number");
    expect(std::abs(Number(value.text()).exponent()) <= limits::bound_exponent, value,
           "an exponent within the limit of " + with_commas(limits::bound_exponent));
  }

  void check_exclusive_bound(Value value) {
    if (dialect_.draft == Draft::draft4) {
      expect(value.is(Kind::boolean), value, "true or false in draft 4");
      return;
    }
    expect(
        !value.is(Kind::boolean), value, "a number",
        R"(true and false are the form of draft 4: give the bound itself, or name that draft in "$schema")");
    check_bound(value);
  }

  void check_divisor(Value value) const {
    check_bound(value);
    const Number divisor(value.text());
    expect(divisor.sign() > 0, value, "a number above 0");
    expect(divisor.significant_digits() <= limits::divisor_digits, value,
           "a number within the limit of " + count_of(limits::divisor_digits, "significant digit"));
  }

  void check_types(Value value) const {
    if (!value.is(Kind::array)) {
      check_type(value);
      return;
    }
    expect(value.size() > 0, value, "at least one type");
    for (const Value element : value.elements()) check_type(element);
  }

  void check_type(Value value) const {
    expect(value.is(Kind::string), value, "a type's name in quotes");
    if (types::named(value.text()) != 0) return;
    std::vector<std::string> names;
    names.reserve(types::names.size());
    for (const auto& [name, set] : types::names) names.emplace_back(name);
    const std::string hint = suggest(value.text(), names);
    document_.refuse(
        value, "unknown type " + quote(value.text()),
        hint.empty() ? "the types are object, array, string, number, integer, boolean and null" : hint);
  }

  void check_pattern(Value value) const {
    expect(value.is(Kind::string), value, "a string");
    if (const std::string error = translate_ecma_regex(value.text()).error; !error.empty()) {
      document_.refuse(value, fmt::format("the pattern {} is not valid: {}", quote(value.text()), error));
    }
  }

  void check_names(Value value) const {
    expect(value.is(Kind::array), value, "an array of field names",
           R"(list the fields on the object that holds them, as in ["a", "b"])");
    for (const Value element : value.elements())
      expect(element.is(Kind::string), element, "field names in quotes");
  }

  const Document& document_;
  Dialect dialect_;
  std::vector<std::string>& warnings_;
  const KeywordInfo* info_ = nullptr;  // the keyword being checked
  std::vector<Value> subschemas_;
};

}  // namespace

std::vector<Value> check_syntax(const Document& document, Value schema, Dialect dialect,
                                std::vector<std::string>& warnings) {
  return SyntaxChecker(document, dialect, warnings).run(schema);
}

void warn(std::vector<std::string>& warnings, const Document& document, Value place,
          std::string_view message) {
  if (warnings.size() < limits::schema_warnings) warnings.push_back(document.locate(place, message));
}

}  // namespace weir::jsonschema
