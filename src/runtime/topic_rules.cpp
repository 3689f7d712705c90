#include "runtime/topic_rules.hpp"

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace weir::runtime {
namespace {

Fault refusal(std::string message) { return {.stage = FaultStage::produce, .message = std::move(message)}; }

}  // namespace

std::size_t size_of(const OutputRecord& record) {
  std::size_t size = record.key.value_or("").size() + record.value.value_or("").size();
  for (const Header& header : record.headers) {
    size += header.name.size() + header.value.value_or("").size() + TopicRules::header_overhead_bytes;
  }
  return size;
}

bool accepts_size(const TopicRules& rules, const OutputRecord& record) {
  return !rules.max_record_bytes || size_of(record) <= *rules.max_record_bytes;
}

bool accepts_timestamp(const TopicRules& rules, std::int64_t timestamp) {
  constexpr std::int64_t no_timestamp = -1;
  if (timestamp == no_timestamp) return true;
  if (timestamp < 0 && rules.refuses_times_before_1970) return false;
  if (!rules.max_millis_ahead && !rules.max_millis_behind) return true;
  // Each difference is taken where it cannot overflow.
  const std::int64_t now = wall_clock_millis();
  if (timestamp > now) return !rules.max_millis_ahead || timestamp - now <= *rules.max_millis_ahead;
  return !rules.max_millis_behind || timestamp >= now - *rules.max_millis_behind;
}

Verdict find_refusal(const TopicRules& rules, std::string_view topic, const OutputRecord& record) {
  if (!accepts_size(rules, record)) {
    return refusal(fmt::format("the record takes {}, and topic {} accepts {} (max.message.bytes)",
                               count_of(size_of(record), "byte"), quote(topic),
                               with_commas(*rules.max_record_bytes)));
  }
  if (rules.needs_key && !record.key) {
    return refusal(fmt::format("the record has no key, and topic {} is compacted", quote(topic)));
  }
  if (record.timestamp && !accepts_timestamp(rules, *record.timestamp)) {
    if (*record.timestamp < 0) {
      return refusal(fmt::format("the timestamp {} is before 1970, which topic {} refuses", *record.timestamp,
                                 quote(topic)));
    }
    const bool is_ahead = *record.timestamp > wall_clock_millis();
    return refusal(fmt::format(
        "the timestamp {} is too far in the {} for topic {} (message.timestamp.{}.max.ms)", *record.timestamp,
        is_ahead ? "future" : "past", quote(topic), is_ahead ? "after" : "before"));
  }
  return std::nullopt;
}

}  // namespace weir::runtime
