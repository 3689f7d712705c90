#include "cli/start_option.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/temporal.hpp"

namespace weir::cli {
namespace {

using kafka::Start;

constexpr std::int64_t end_of_year_9999 = 253'402'300'799'999;

std::optional<std::int64_t> parse_millis(const std::string& text) {
  if (!std::ranges::all_of(text, is_digit)) return temporal::parse_timestamp(text);
  std::int64_t millis = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), millis).ec != std::errc{}) return std::nullopt;
  return millis;
}

Start parse_start(const std::string& text) {
  if (text == "earliest") return {.at = Start::At::earliest};
  if (text == "latest") return {.at = Start::At::latest};
  const std::optional<std::int64_t> millis = parse_millis(text);
  if (!millis || *millis < 0 || *millis > end_of_year_9999) {
    throw UsageError("--from takes earliest, latest or a time from 1970 to 9999, not " + quote(text),
                     "write a time as 2026-01-31T09:30:00Z, as 2026-01-31, or in milliseconds since 1970");
  }
  return {.at = Start::At::time, .millis = *millis};
}

}  // namespace

Option add_start_option(Options options, kafka::Options& kafka, const std::string& help) {
  return options.add_action(
      {"--from", "WHEN"}, [&kafka](const std::string& text) { kafka.start = parse_start(text); }, help);
}

}  // namespace weir::cli
