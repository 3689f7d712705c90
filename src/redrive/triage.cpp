#include "redrive/triage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/reason.hpp"
#include "base/text.hpp"
#include "types/temporal.hpp"

namespace weir::redrive {
namespace {

bool mentions(std::string_view text, std::string_view part) {
  return part.empty() ||
         !std::ranges::search(text, part, [](char a, char b) { return to_lower(a) == to_lower(b); }).empty();
}

/// What the letter itself shows.
std::string_view flaw_of(const Letter& letter) {
  if (letter.stage == FaultStage::late)
    return "it was late: time has moved on, and the results that it belonged to are final";
  if (letter.stage == FaultStage::pattern) return "a pattern gave it up, and has gone on without it";
  if (!letter.is_replayable) return "it is not replayable: the letter does not hold the record's bytes";
  if (letter.is_report) return "the letter is only a report: the record took effect, and would count twice";
  return {};
}

}  // namespace

bool Filter::takes(const Letter& letter) const {
  const std::int64_t time = letter.record.timestamp;
  if ((since && time < *since) || (until && time >= *until)) return false;
  if (!stages.empty() && !std::ranges::contains(stages, letter.stage)) return false;
  const auto is_query = [&](const std::string& name) { return equals_ignoring_case(name, letter.query); };
  if (!queries.empty() && std::ranges::none_of(queries, is_query)) return false;
  return reasons.empty() || std::ranges::any_of(reasons, [&](const std::string& part) {
           return mentions(letter.error, part) || mentions(reason_of(letter.error), part);
         });
}

std::optional<std::int64_t> parse_moment(std::string_view text, std::int64_t now) {
  constexpr auto units = std::to_array<std::pair<std::string_view, std::int64_t>>(
      {{"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", temporal::millis_per_day}});
  constexpr std::int64_t most_units = 1'000'000'000;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || number < 0) return std::nullopt;
  const std::string_view rest(end, text.end());
  if (rest.empty()) return number;
  for (const auto& [unit, millis] : units) {
    if (rest == unit && number <= most_units) return now - (number * millis);
  }
  return temporal::parse_timestamp(text);
}

Triage::Triage(const runtime::Pipeline* pipeline, int max_attempts, Obstacle obstacle, bool sends_again)
    : pipeline_(pipeline),
      max_attempts_(max_attempts),
      obstacle_(std::move(obstacle)),
      sends_again_(sends_again) {}

Triage::Identity Triage::identity_of(const runtime::Redelivery& again) {
  const Record& record = again.record;
  // A load is known by its file's name, without the folder.
  const std::string_view file = record.file.substr(record.file.rfind('/') + 1);
  std::string text = fmt::format("{} {} {} {}", record.partition, record.offset, record.line, again.attempt);
  for (const std::string_view name : {record.topic, file, again.query, again.role})
    text += fmt::format(" {}:{}", name.size(), name);
  const std::size_t high = std::hash<std::string>()(text);
  std::ranges::reverse(text);
  return {.high = high, .low = std::hash<std::string>()(text)};
}

void Triage::note_sent(const runtime::Redelivery& entry, Status status) {
  known_[identity_of(entry)] = status;
  if (status != Status::pending)
    taken_.insert(identity_of({.record = entry.record, .attempt = entry.attempt}));
  // Only an attempt that was taken can have led to the next.
  runtime::Redelivery earlier = entry;
  --earlier.attempt;
  const auto found = known_.find(identity_of(earlier));
  if (found != known_.end() && found->second == Status::unknown) found->second = Status::done;
}

Standing Triage::judge(const Letter& letter) {
  // Such letters may share a place, as the results that time gave do.
  if (const std::string_view flaw = flaw_of(letter); !flaw.empty())
    return {.status = Status::refused, .refusal = std::string(flaw)};
  // So may the rows of loads that the group does not know by name, as those of two pipes.
  if (std::string obstacle = letter.record.is_row && obstacle_ ? obstacle_(letter.record) : "";
      !obstacle.empty())
    return {.status = Status::refused, .refusal = std::move(obstacle)};
  const auto known = known_.try_emplace(identity_of(letter.next_attempt()), Status::fresh).first;
  const Status status = std::exchange(known->second, Status::duplicate);
  if (status == Status::unknown && !sends_again_) {
    return {.status = status,
            .refusal =
                "it was sent, but the group's offsets were lost or set by another tool, so it may not have "
                "arrived; --again sends it again"};
  }
  if (status != Status::fresh && status != Status::unknown) return {.status = status};
  std::string refusal = refusal_of(letter);
  if (refusal.empty()) return {};
  return {.status = Status::refused, .refusal = std::move(refusal)};
}

std::string Triage::refusal_of(const Letter& letter) const {
  if (pipeline_ != nullptr) {
    const auto recipients =
        runtime::find_recipients(pipeline_->plan(), pipeline_->topology(), letter.next_attempt());
    if (!recipients) return recipients.error();
  }
  if (obstacle_ && letter.attempts > 0 &&
      !taken_.contains(identity_of({.record = letter.record, .attempt = letter.attempts}))) {
    return "it comes from a redrive that this group has not taken, such as one from before a reset";
  }
  if (letter.attempts >= max_attempts_) {
    return fmt::format("it has failed again after {}; --max-attempts allows more",
                       count_of(static_cast<std::uint64_t>(letter.attempts), "attempt"));
  }
  return obstacle_ ? obstacle_(letter.record) : "";
}

}  // namespace weir::redrive
