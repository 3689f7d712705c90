#include "plan/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "base/text.hpp"
#include "types/number_text.hpp"

namespace weir::plan {
namespace {

/// Reads one setting's value. Each gives nothing for UNSET.
struct Given {
  const std::string& name;
  const std::optional<std::string>& value;
  Span span;

  [[noreturn]] void refuse(std::string hint) const {
    throw ScriptError(span, fmt::format("{} cannot be {}", printable(name), quote(*value)), std::move(hint));
  }

  [[nodiscard]] std::optional<std::string> one_of(const std::vector<std::string>& choices) const {
    if (!value) return std::nullopt;
    const auto found = std::ranges::find_if(
        choices, [&](const std::string& choice) { return equals_ignoring_case(choice, *value); });
    if (found == choices.end()) refuse(fmt::format("it takes '{}'", fmt::join(choices, "' or '")));
    return *found;
  }

  [[nodiscard]] std::optional<bool> flag() const {
    return one_of({"true", "false"}).transform([](const std::string& word) { return word == "true"; });
  }

  [[nodiscard]] std::optional<formats::Format> format() const {
    return one_of(formats::format_names()).and_then(formats::find_format);
  }

  [[nodiscard]] std::optional<int> count() const {
    if (!value) return std::nullopt;
    const std::optional<std::int64_t> number = parse_integer(*value);
    if (!number || *number < 1 || *number > std::numeric_limits<int>::max())
      refuse("it takes a whole number of at least 1");
    return static_cast<int>(*number);
  }
};

}  // namespace

std::optional<Warning> Settings::set(const std::string& name, const std::optional<std::string>& value,
                                     Span span) {
  const Given given{.name = name, .value = value, .span = span};
  if (name == "weir.preserve.case") {
    preserves_case = given.flag().value_or(false);
  } else if (name == "ksql.persistence.default.format.key") {
    key_format = given.format().value_or(formats::Format::kafka);
  } else if (name == "ksql.persistence.default.format.value") {
    value_format = given.format();
  } else if (name == "ksql.persistence.wrap.single.values") {
    wraps_single_values = given.flag();
  } else if (name == "ksql.output.topic.name.prefix") {
    topic_prefix = value.value_or("");
  } else if (name == "ksql.sink.partitions") {
    partitions = given.count();
  } else if (name == "ksql.sink.replicas") {
    replicas = given.count();
  } else if (name == "ksql.functions.collect_list.limit") {
    aggregates.collect_list_limit = given.count();
  } else if (name == "ksql.functions.collect_set.limit") {
    aggregates.collect_set_limit = given.count();
  } else if (name == "auto.offset.reset" || name == "ksql.streams.auto.offset.reset") {
    offset_reset = given.one_of({"earliest", "latest"});
  } else if (name == "ksql.variable.substitution.enable") {
    return std::nullopt;  // the parser has acted on it
  } else if (to_lower(name).starts_with("weir.") || !name.contains('.')) {
    throw ScriptError(span, "unknown setting " + quote(name), "weir's own is 'weir.preserve.case'");
  } else {
    return Warning{.span = span, .message = fmt::format("the setting {} has no effect in weir", quote(name))};
  }
  return std::nullopt;
}

}  // namespace weir::plan
