#include "plan/properties.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "sql/lengths.hpp"
#include "types/number_text.hpp"

namespace weir::plan {
namespace {

/// The kinds of statement that take a property, as bits in the order of Properties::Of.
constexpr unsigned sources = 1;
constexpr unsigned queries = 2;
constexpr unsigned inserts = 4;
constexpr unsigned streams = sources | queries;

struct Known {
  std::string_view name;
  unsigned of;
};

constexpr auto all_known = std::to_array<Known>({
    {"KAFKA_TOPIC", streams},
    {"PARTITIONS", streams},
    {"REPLICAS", streams},
    {"RETENTION_MS", streams},
    {"FORMAT", streams},
    {"KEY_FORMAT", streams},
    {"VALUE_FORMAT", streams},
    {"WRAP_SINGLE_VALUE", streams},
    {"KEY_DELIMITER", streams},
    {"VALUE_DELIMITER", streams},
    {"KEY_PROTOBUF_NULLABLE_REPRESENTATION", streams},
    {"VALUE_PROTOBUF_NULLABLE_REPRESENTATION", streams},
    {"THRIFT_PROTOCOL", streams},
    {"KEY_SCHEMA_ID", streams},
    {"VALUE_SCHEMA_ID", streams},
    {"KEY_SCHEMA_FILE", streams},
    {"VALUE_SCHEMA_FILE", streams},
    {"VALUE_SCHEMA", streams},
    {"KEY_SCHEMA_FULL_NAME", streams},
    {"VALUE_SCHEMA_FULL_NAME", streams},
    {"VALUE_AVRO_SCHEMA_FULL_NAME", streams},
    {"KEY_SUBJECT_STRATEGY", streams},
    {"VALUE_SUBJECT_STRATEGY", streams},
    {"TIMESTAMP", streams},
    {"TIMESTAMP_FORMAT", streams},
    {"TOPIC_COLUMN", streams},
    {"HEADERS_COLUMN", streams},
    {"ALLOWED_LATENESS", streams},
    {"IDLE_TIMEOUT", streams},
    {"MAX_FUTURE_SKEW", streams},
    {"TTL", streams},
    {"LINEAGE", streams | inserts},
    {"DEAD_LETTER_TOPIC", streams | inserts},
    {"DEAD_LETTER_FORMAT", streams | inserts},
    {"SCHEMA_REFS", sources},
    {"ASSERT_FORMATS", sources},
    {"VALIDATE", sources},
    {"WINDOW_TYPE", sources},
    {"WINDOW_SIZE", sources},
    {"LOAD_FIRST", sources},
    {"GLOBAL", sources},
    {"EVENT_TYPE", sources},
    {"EVENT_TYPE_FIELD", sources},
    {"EVENT_TYPE_HEADER", sources},
    {"UNKNOWN_TYPES", sources},
    {"ON_ERROR", queries | inserts},
    {"QUERY_ID", inserts},
});

void require_known(const sql::Name& name, Properties::Of kind) {
  const unsigned bit = 1U << static_cast<unsigned>(kind);
  const std::string upper = to_upper(name.text);
  const auto* found = std::ranges::find(all_known, upper, &Known::name);
  if (found == all_known.end()) {
    std::vector<std::string> names;
    for (const Known& known : all_known) {
      if ((known.of & bit) != 0) names.emplace_back(known.name);
    }
    const std::string nearest = suggest(upper, names);
    throw ScriptError(
        name.span, "unknown property " + quote(name.text),
        nearest.empty() ? fmt::format("this statement takes {}", fmt::join(names, ", ")) : nearest);
  }
  if ((found->of & bit) != 0) return;

  constexpr std::array<std::string_view, 3> kinds = {"a source", "a query", "INSERT INTO"};
  std::string hint = "move it to the statement that declares the source";
  if ((found->of & streams) == streams) hint = "move it to the CREATE STREAM of the stream that is written";
  if ((found->of & streams) == queries)
    hint = "move it to the CREATE STREAM ... AS SELECT that reads this stream";
  if (found->of == inserts) hint = "this query is named after its stream";
  throw ScriptError(
      name.span, fmt::format("{} does not apply to {}", upper, kinds[static_cast<std::size_t>(kind)]), hint);
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const std::size_t space = std::min(text.find(' '), text.size());
  const std::optional<std::int64_t> count = parse_integer(text.substr(0, space));
  const std::string unit = to_upper(trim(text.substr(space)));
  for (const auto& [one, many, millis] : sql::time_units) {
    std::int64_t total = 0;
    if ((unit == one || unit == many) && count && *count >= 0 &&
        !__builtin_mul_overflow(*count, millis, &total))
      return total;
  }
  return std::nullopt;
}

}  // namespace

Properties::Properties(std::span<const sql::Property> properties, Span statement, Of kind)
    : properties_(properties), statement_(statement) {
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

std::vector<std::string> Properties::list(std::string_view name) const {
  std::vector<std::string> parts;
  const std::optional<std::string> given = text(name);
  if (!given) return parts;
  for (std::size_t start = 0; start <= given->size();) {
    const std::size_t end = std::min(given->find(',', start), given->size());
    parts.emplace_back(trim(std::string_view(*given).substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::optional<std::string> Properties::column(std::string_view name) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  const bool is_quoted = given->size() > 2 && given->front() == given->back() &&
                         (given->front() == '`' || given->front() == '"');
  return is_quoted ? given->substr(1, given->size() - 2) : to_upper(*given);
}

std::optional<std::int64_t> Properties::duration(std::string_view name, std::int64_t least) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  const std::optional<std::int64_t> millis = parse_duration(trim(*given));
  if (millis && *millis >= least && *millis <= sql::max_length_millis) return millis;
  std::string hint = "write a number and MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS";
  if (millis) {
    hint = *millis < least ? "it must be more than 0"
                           : fmt::format("the limit is {} days", with_commas(sql::max_length_days));
  }
  throw ScriptError(span(name), fmt::format("{} cannot be {}", name, quote(*given)), hint);
}

std::optional<std::int64_t> Properties::retention(std::string_view name) const {
  const sql::Expr* value = find(name);
  if (value == nullptr) return std::nullopt;
  const std::optional<std::int64_t> millis = parse_integer(value->text);
  if (millis && *millis >= -1) return millis;
  throw ScriptError(value->span, fmt::format("{} takes a whole number of milliseconds", name),
                    "-1 keeps records for ever");
}

void Properties::refuse(std::string_view name, std::string_view needs, std::string hint) const {
  if (has(name)) throw ScriptError(span(name), fmt::format("{} needs {}", name, needs), std::move(hint));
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
