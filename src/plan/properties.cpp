#include "plan/properties.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"
#include "types/number_text.hpp"

namespace weir::plan {
namespace {

using namespace std::string_view_literals;

constexpr std::array of_both = {
    "KAFKA_TOPIC"sv,       "PARTITIONS"sv,   "REPLICAS"sv,          "FORMAT"sv,
    "KEY_FORMAT"sv,        "VALUE_FORMAT"sv, "WRAP_SINGLE_VALUE"sv, "DEAD_LETTER_TOPIC"sv,
    "DEAD_LETTER_FORMAT"sv};
constexpr std::array of_sources = {"VALUE_SCHEMA_FILE"sv, "VALUE_SCHEMA"sv, "SCHEMA_REFS"sv,
                                   "ASSERT_FORMATS"sv};
constexpr std::array of_queries = {"ON_ERROR"sv};

/// ksqlDB's, so that a script written for it is not told that it has a typing mistake.
constexpr std::array unsupported = {"TIMESTAMP"sv,
                                    "TIMESTAMP_FORMAT"sv,
                                    "WINDOW_TYPE"sv,
                                    "WINDOW_SIZE"sv,
                                    "RETENTION_MS"sv,
                                    "KEY_DELIMITER"sv,
                                    "VALUE_DELIMITER"sv,
                                    "KEY_SCHEMA_ID"sv,
                                    "VALUE_SCHEMA_ID"sv,
                                    "KEY_SCHEMA_FULL_NAME"sv,
                                    "VALUE_SCHEMA_FULL_NAME"sv,
                                    "VALUE_AVRO_SCHEMA_FULL_NAME"sv};

void require_known(const sql::Name& name, Properties::Of kind) {
  using Names = std::span<const std::string_view>;
  const bool is_source = kind == Properties::Of::source;
  std::vector<std::string> known(of_both.begin(), of_both.end());
  for (const std::string_view own : is_source ? Names(of_sources) : Names(of_queries))
    known.emplace_back(own);

  const std::string upper = to_upper(name.text);
  if (std::ranges::contains(known, upper)) return;
  if (std::ranges::contains(is_source ? Names(of_queries) : Names(of_sources), upper)) {
    throw ScriptError(name.span,
                      fmt::format("{} does not apply to {}", upper, is_source ? "a source" : "a query"),
                      is_source ? "move it to the CREATE STREAM ... AS SELECT that reads this stream"
                                : "move it to the CREATE STREAM that declares the source");
  }
  const std::string list = fmt::format("this statement takes {}", fmt::join(known, ", "));
  if (std::ranges::contains(unsupported, upper))
    throw ScriptError(name.span, upper + " is not supported yet", list);
  const std::string nearest = suggest(upper, known);
  throw ScriptError(name.span, "unknown property " + quote(name.text), nearest.empty() ? list : nearest);
}

}  // namespace

Properties::Properties(const sql::CreateStream& statement, Of kind)
    : properties_(statement.properties), statement_(statement.name.span) {
  for (const sql::Property& property : properties_) {
    require_known(property.name, kind);
    if (find(property.name.text) != &property.value) {
      throw ScriptError(property.name.span, property.name.text + " is given twice", "remove one of them");
    }
  }
}

const sql::Expr* Properties::find(std::string_view name) const {
  const auto found = std::ranges::find_if(properties_, [name](const sql::Property& property) {
    return equals_ignoring_case(property.name.text, name);
  });
  return found == properties_.end() ? nullptr : &found->value;
}

Span Properties::span(std::string_view name) const {
  const sql::Expr* value = find(name);
  return value == nullptr ? statement_ : value->span;
}

std::optional<std::string> Properties::text(std::string_view name) const {
  const sql::Expr* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (value->kind != sql::ExprKind::string_literal) {
    throw ScriptError(value->span, fmt::format("{} takes a string", name), "put the value in single quotes");
  }
  return value->text;
}

std::optional<bool> Properties::flag(std::string_view name) const {
  const sql::Expr* value = find(name);
  if (value == nullptr) return std::nullopt;
  const std::string word = to_upper(value->text);
  if (word != "TRUE" && word != "FALSE") {
    throw ScriptError(value->span, fmt::format("{} takes true or false", name),
                      fmt::format("write {}=true", name));
  }
  return word == "TRUE";
}

std::optional<int> Properties::count(std::string_view name) const {
  const sql::Expr* value = find(name);
  if (value == nullptr) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(value->text);
  if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) {
    throw ScriptError(value->span, fmt::format("{} takes a whole number of at least 1", name),
                      fmt::format("for example, {}=3", name));
  }
  return static_cast<int>(*number);
}

std::optional<std::string> Properties::choice(std::string_view name,
                                              const std::vector<std::string>& choices) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  std::string upper = to_upper(*given);
  if (std::ranges::contains(choices, upper)) return upper;
  throw ScriptError(span(name), fmt::format("{} cannot be {}", name, quote(*given)),
                    fmt::format("it takes '{}'", fmt::join(choices, "' or '")));
}

}  // namespace weir::plan
