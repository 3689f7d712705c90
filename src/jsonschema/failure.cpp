#include "jsonschema/failure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "json/writer.hpp"
#include "jsonschema/limits.hpp"
#include "jsonschema/pointer.hpp"

namespace weir::jsonschema {
namespace {

using json::Value;
using Problem = Finding::Problem;

constexpr std::size_t listed_names = 50;
constexpr std::size_t listed_values = 10;
constexpr std::size_t shown_characters = 60;

/// "a, b and c", where `items` are the first of `total`.
std::string join(std::vector<std::string> items, std::size_t total, std::string_view conjunction) {
  if (total > items.size()) items.push_back(with_commas(total - items.size()) + " more");
  std::string out;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) out += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    out += items[i];
  }
  return out;
}

std::string show(Value value) {
  std::string text;
  json::append_value(text, value);
  return printable(text, shown_characters);
}

std::string show_types(Types set) {
  std::vector<std::string> names;
  for (const auto& [name, bits] : types::names) {
    // The integers of draft 4 lack one of the bits.
    if (((set | types::other_integer) & bits) != bits) continue;
    names.emplace_back(name);
    set &= ~bits;
  }
  return join(names, names.size(), "or");
}

/// Puts one finding into words.
class Wording {
 public:
  Wording(const Finding& finding, Value record)
      : finding_(finding),
        rule_(*finding.rule),
        value_(finding.value),
        keyword_(name_of(finding.keyword)),
        place_(pointer_to(record, value_)) {}

  /// Without `with_place`, for a sentence that has already said where.
  Violation run(bool with_place) {
    std::string sentence = finding_.problem == Problem::mismatch ? mismatch() : other_problem();
    if (with_place && !place_.empty()) sentence.insert(0, show_pointer(place_) + ": ");
    if (missing_) json::append_pointer_step(place_, *missing_);
    return {.message = std::move(sentence), .path = std::move(place_), .keyword = std::string(keyword_)};
  }

 private:
  [[nodiscard]] std::string must(std::string_view wanted) const {
    return must(wanted, json::describe(value_));
  }
  [[nodiscard]] std::string must(std::string_view wanted, std::string_view found) const {
    return fmt::format("must {} ({}), found {}", wanted, keyword_, found);
  }

  std::string mismatch() {
    const std::size_t detail = finding_.detail;
    switch (finding_.keyword) {
      case Keyword::type:
        return fmt::format("expected type {}, found {}", show_types(static_cast<Types>(detail)),
                           json::describe(value_));
      case Keyword::constant:
      case Keyword::enumeration: return not_among(*rule_.value_sets[detail]);
      case Keyword::minimum:
      case Keyword::maximum:
      case Keyword::exclusive_minimum:
      case Keyword::exclusive_maximum: return beyond(rule_.number->bounds[detail]);
      case Keyword::multiple_of:
        return must("be a multiple of " + printable(rule_.number->divisor->text(), shown_characters));
      case Keyword::min_length:
      case Keyword::max_length:
        return must("have " + wanted_count(rule_.string->length, "character"),
                    fmt::format("{} in {}", with_commas(detail), json::describe(value_)));
      case Keyword::pattern: return must("match " + quote(rule_.string->pattern->source()));
      case Keyword::format:
        return must(fmt::format(R"(be a valid {} such as "{}")", rule_.string->format->name,
                                rule_.string->format->example));
      case Keyword::min_items:
      case Keyword::max_items:
        return must("have " + wanted_count(rule_.array->size, "item"), with_commas(detail));
      case Keyword::contains:
      case Keyword::min_contains:
      case Keyword::max_contains:
        return must("have " + wanted_count(rule_.array->matches, "matching item"), with_commas(detail));
      case Keyword::unique_items:
        return must("have no equal items",
                    fmt::format("that items {} and {} are equal", detail, finding_.second_detail));
      case Keyword::min_properties:
      case Keyword::max_properties:
        return must("have " + wanted_count(rule_.object->size, "field"), with_commas(detail));
      case Keyword::required: return "required " + missing(rule_.object->required);
      case Keyword::dependencies:
      case Keyword::dependent_required: {
        const ObjectRules::Dependency& dependency = rule_.object->dependencies[detail];
        return fmt::format("{} although {} is present ({})", missing(dependency.names),
                           quote(rule_.object->names.name(dependency.trigger)), keyword_);
      }
      case Keyword::property_names:
        return fmt::format("the field name {} is not allowed ({})", quote(value_.text()), keyword_);
      case Keyword::any_of:
      case Keyword::one_of: return fmt::format("no alternative matches ({})", keyword_);
      default: return must("not match the excluded schema");
    }
  }

  [[nodiscard]] std::string other_problem() {
    switch (finding_.problem) {
      case Problem::forbidden: return forbidden();
      case Problem::several_match:
        return must("match exactly one alternative",
                    fmt::format("{}, which matches numbers {} and {}", json::describe(value_),
                                finding_.detail + 1, finding_.second_detail + 1));
      case Problem::ambiguous:
        return fmt::format(
            "the field {} is repeated with different values, so the verdict would depend on which is read "
            "({})",
            quote(value_.text()), keyword_);
      case Problem::too_deep: return gave_up(count_of(finding_.detail, "nested subschema"));
      case Problem::out_of_steps: return gave_up(count_of(finding_.detail, "step"));
      default: return gave_up(describe_bytes(finding_.detail) + " of memory");
    }
  }

  [[nodiscard]] std::string gave_up(std::string_view limit) {
    if (finding_.pattern == nullptr) {
      keyword_ = "limit";
      return fmt::format("cannot be validated: the schema reached the limit of {}", limit);
    }
    return fmt::format("cannot be validated: matching {} ({}) reached the limit of {} on {}",
                       quote(finding_.pattern->source()), keyword_, limit, json::describe(value_));
  }

  [[nodiscard]] std::string forbidden() const {
    switch (finding_.keyword) {
      case Keyword::properties:
      case Keyword::pattern_properties:
      case Keyword::additional_properties:
      case Keyword::unevaluated_properties:
        return fmt::format("this field is not allowed ({}), found {}", keyword_, json::describe(value_));
      case Keyword::prefix_items:
      case Keyword::items:
      case Keyword::additional_items:
      case Keyword::unevaluated_items:
        return fmt::format("no item is allowed at this position ({}), found {}", keyword_,
                           json::describe(value_));
      case Keyword::none:
        return "the schema is false, which allows no value, found " + json::describe(value_);
      default:
        return fmt::format("no value is allowed here ({} is false), found {}", keyword_,
                           json::describe(value_));
    }
  }

  [[nodiscard]] std::string not_among(const ValueSet& set) const {
    if (set.values.empty()) return must("be one of an empty list");
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < std::min(set.values.size(), listed_values); ++i)
      shown.push_back(show(set.values[i]));
    const bool is_container = value_.is(json::Kind::array) || value_.is(json::Kind::object);
    return must((shown.size() > 1 ? "be one of " : "be ") + join(shown, set.values.size(), "or"),
                is_container ? show(value_) : json::describe(value_));
  }

  [[nodiscard]] std::string beyond(const NumberRules::Bound& bound) const {
    const std::string_view inclusive = bound.is_lower ? "at least" : "at most";
    const std::string_view exclusive = bound.is_lower ? "greater than" : "less than";
    return must(fmt::format("be {} {}", bound.is_exclusive ? exclusive : inclusive,
                            printable(bound.limit.text(), shown_characters)));
  }

  [[nodiscard]] std::string wanted_count(CountRange range, std::string_view noun) const {
    return finding_.detail < range.least ? "at least " + count_of(range.least, noun)
                                         : "at most " + count_of(range.most, noun);
  }

  /// `field "a" is missing`, or `fields "a" and "b" are missing`.
  std::string missing(const std::vector<std::uint32_t>& wanted) {
    const NameTable& names = rule_.object->names;
    std::vector<bool> present(names.count() + 1);
    for (const json::Member member : value_.members()) present[names.find(member.name)] = true;
    std::vector<std::string> shown;
    std::size_t total = 0;
    for (const std::uint32_t number : wanted) {
      if (present[number]) continue;
      if (++total == 1) missing_ = names.name(number);
      if (total <= listed_names) shown.push_back(quote(names.name(number)));
    }
    const std::string list = join(std::move(shown), total, "and");
    return total == 1 ? "field " + list + " is missing" : "fields " + list + " are missing";
  }

  const Finding& finding_;
  const Rule& rule_;
  Value value_;
  std::string_view keyword_;
  std::string place_;
  std::optional<std::string_view> missing_;  // the first field that should be at the place
};

}  // namespace

Violation explain(const Failure& failure, Value record) {
  Violation violation = Wording(failure.finding, record).run(/*with_place=*/true);
  if (failure.cause.value == nullptr) return violation;

  if (failure.finding.keyword == Keyword::property_names) {
    if (failure.cause.problem == Problem::forbidden) return violation;
    violation.message += ": ";
  } else if (failure.cause.keyword == Keyword::type && failure.cause.value == failure.finding.value) {
    violation.message += ": ";
  } else {
    violation.message += fmt::format("; the closest is number {}: ", failure.finding.detail + 1);
  }
  violation.message +=
      Wording(failure.cause, record).run(failure.cause.value != failure.finding.value).message;
  return violation;
}

}  // namespace weir::jsonschema
