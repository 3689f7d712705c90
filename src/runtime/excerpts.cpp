#include "runtime/excerpts.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/clock.hpp"
#include "base/reason.hpp"

namespace weir::runtime {
namespace {

constexpr std::size_t known_errors = 128;
constexpr std::size_t known_bytes = 4 * limits::kib;

void copy(const OutputRecord& record, Excerpts::Result& result) {
  result.topic = record.topic;
  result.routed_to = record.routed_to;
  result.timestamp = record.timestamp;
  result.is_row = !record.row.empty();
  result.key.assign(result.is_row ? std::nullopt : record.key);
  result.value.assign(result.is_row ? record.row : record.value);
}

std::int64_t last_seen_at(const Excerpts::Group& group) {
  return group.letters[group.letters.size() - 1].seen_at;
}

void add_to(Excerpts::Group& group, Excerpts::Group later) {
  if (group.count == 0) group.first_seen_at = later.first_seen_at;
  group.count += later.count;
  group.letters.add(std::move(later.letters));
}

}  // namespace

void Excerpts::Text::assign(const Bytes& bytes) {
  start = bytes.value_or("").substr(0, text_bytes);
  size = bytes.transform([](std::string_view whole) { return whole.size(); });
}

void Excerpts::take(const Output& output) {
  take_results(output);
  if (!output.letters.empty()) take_letters(output.letters);
  if (!counts_by_topic_) return;
  for (const OutputRecord& record : output.records) {
    if (record.result_of) ++written_[{*record.result_of, record.topic}];
  }
}

// The counts say how many there are to find, so the search from the end seldom goes far.
void Excerpts::take_results(const Output& output) {
  std::size_t missing = 0;
  wanted_.clear();
  for (const StepCounts& counts : output.tally.steps)
    missing += wanted_.emplace_back(std::min<std::size_t>(counts.written, Results::most));

  rows_.clear();
  for (const ConsoleRow& row : std::views::reverse(output.console)) {
    if (missing == 0) break;
    // A row that time has set off is counted in another step than the one that it names.
    const auto is_of_step = [&](const ConsoleRow* other) { return other->step == row.step; };
    if (std::ranges::count_if(rows_, is_of_step) == Results::most) continue;
    rows_.push_back(&row);
    --missing;
  }
  for (const ConsoleRow* row : std::views::reverse(rows_)) {
    Result& result = results_[row->step].next();
    result.is_row = true;
    result.value.assign(row->json);
  }

  records_.clear();
  for (const OutputRecord& record : std::views::reverse(output.records)) {
    if (missing == 0) break;
    if (!record.result_of || wanted_[*record.result_of] == 0) continue;
    records_.push_back(&record);
    --wanted_[*record.result_of];
    --missing;
  }
  for (const OutputRecord* record : std::views::reverse(records_))
    copy(*record, results_[record->result_of.value_or(0)].next());
}

void Excerpts::take_letters(const std::vector<LetterNote>& letters) {
  const std::int64_t now = wall_clock_millis();
  notes_.clear();
  for (const LetterNote& note : std::views::reverse(letters)) {
    Group& group = group_for(note);
    if (group.count++ == 0) group.first_seen_at = now;
    if (group.picked++ < decltype(group.letters)::most) notes_.emplace_back(&group, &note);
  }
  for (const auto& [group, note] : std::views::reverse(notes_)) {
    group->picked = 0;
    Letter& letter = group->letters.next();
    letter.seen_at = now;
    letter.json.assign(note->json);
  }
}

Excerpts::Group& Excerpts::group_for(const LetterNote& note) {
  known_.resize(known_errors);
  Known& known = known_[(std::hash<std::string_view>()(note.error) + note.step) % known_errors];
  const std::pair place(note.step, note.stage);
  if (known.group != nullptr && known.place == place && known.error == note.error && known.path == note.path)
    return *known.group;
  write_reason(note.path, reason_.first);
  write_reason(note.error, reason_.second);
  known.place = place;
  known.path = note.path.substr(0, known_bytes);
  known.error = note.error.substr(0, known_bytes);
  known.group = &group_for(letters_[place], reason_);
  return *known.group;
}

Excerpts::Group& Excerpts::group_for(Reasons& reasons, const Reason& reason) {
  if (const auto found = reasons.groups.find(reason); found != reasons.groups.end()) return found->second;
  if (reasons.groups.size() == reasons_per_stage || reason_count_ == most_reasons) return reasons.others;
  ++reason_count_;
  return reasons.groups[reason];
}

void Excerpts::make_room(Reasons& reasons, std::int64_t seen_before) {
  const bool is_full = reasons.groups.size() == reasons_per_stage;
  if (!is_full && reason_count_ < most_reasons) return;
  Reasons* home = nullptr;
  std::map<Reason, Group>::iterator oldest;
  for (auto& [place, any] : letters_) {
    if (is_full && &any != &reasons) continue;
    for (auto at = any.groups.begin(); at != any.groups.end(); ++at) {
      if (last_seen_at(at->second) >= seen_before) continue;
      seen_before = last_seen_at(at->second);
      home = &any;
      oldest = at;
    }
  }
  if (home == nullptr) return;
  add_to(home->others, std::move(oldest->second));
  home->groups.erase(oldest);
  --reason_count_;
  known_.clear();
}

void Excerpts::add(Excerpts later) {
  for (auto& [step, results] : later.results_) results_[step].add(std::move(results));
  for (const auto& [way, count] : later.written_) written_[way] += count;
  for (auto& [place, theirs] : later.letters_) {
    Reasons& ours = letters_[place];
    // Those that go on come first, so that they do not seem old.
    for (auto at = theirs.groups.begin(); at != theirs.groups.end();) {
      const auto known = ours.groups.find(at->first);
      if (known == ours.groups.end()) {
        ++at;
        continue;
      }
      add_to(known->second, std::move(at->second));
      at = theirs.groups.erase(at);
    }
    for (auto& [reason, group] : theirs.groups) {
      make_room(ours, group.first_seen_at);
      add_to(group_for(ours, reason), std::move(group));
    }
    add_to(ours.others, std::move(theirs.others));
  }
}

}  // namespace weir::runtime
