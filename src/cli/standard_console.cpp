#include "cli/standard_console.hpp"

#include <algorithm>

#include "cli/standard_streams.hpp"

namespace weir::cli {

using runtime::ConsoleRow;
using runtime::Step;
using runtime::StepId;

StandardConsole::StandardConsole(const runtime::Topology& topology, bool as_tables)
    : topology_(topology), as_tables_(as_tables), counts_(topology.steps.size()) {
  satisfied_ = has_nothing_to_do();
}

void StandardConsole::show(std::span<const ConsoleRow> rows) {
  if (rows.empty()) return;
  const std::scoped_lock lock(mutex_);
  chosen_.clear();
  for (const ConsoleRow& row : rows) {
    Counts& counts = counts_[row.step];
    if (counts.seen++ % topology_.steps[row.step].interval != 0 || !takes_more(row.step)) continue;
    ++counts.shown;
    ++counts_[topology_.steps[row.step].first_of_statement].shown_by_statement;
    chosen_.push_back(row);
  }

  text_.clear();
  if (as_tables_) {
    append_tables(chosen_);
  } else {
    for (const ConsoleRow& row : chosen_) text_.append(row.json).append("\n");
  }
  // Other queries may have files or topics to finish, so a reader that left only ends the printing.
  if (!write_output(text_)) reader_left_ = true;
  satisfied_ = has_nothing_to_do();
}

void StandardConsole::append_tables(std::span<const ConsoleRow> rows) {
  std::map<StepId, std::vector<std::string_view>> by_step;
  for (const ConsoleRow& row : rows)
    by_step[topology_.steps[row.step].first_of_statement].push_back(row.json);
  for (const auto& [step, lines] : by_step) {
    const bool follows_another = last_table_.value_or(step) != step;
    if (follows_another) text_ += '\n';
    tables_[step].append(lines, follows_another, text_);
    last_table_ = step;
  }
}

bool StandardConsole::takes_more(StepId step) const {
  const std::optional<std::uint64_t>& limit = topology_.steps[step].limit;
  return !reader_left_ &&
         (!limit || counts_[topology_.steps[step].first_of_statement].shown_by_statement < *limit);
}

bool StandardConsole::has_nothing_to_do() const {
  const std::vector<Step>& steps = topology_.steps;
  for (StepId id = 0; id < steps.size(); ++id) {
    // A stream that no query follows is there for its dead letters, which never end.
    const bool is_selected_from =
        id + 1 < steps.size() && steps[id + 1].input == steps[id].input &&
        (steps[id + 1].kind == Step::Kind::query || steps[id + 1].kind == Step::Kind::console);
    switch (steps[id].kind) {
      case Step::Kind::query: return false;
      case Step::Kind::dispatch:
      case Step::Kind::repartitioned:
      case Step::Kind::timed: break;
      case Step::Kind::source:
        if (!is_selected_from) return false;
        break;
      case Step::Kind::console:
        if (takes_more(id)) return false;
        break;
    }
  }
  return true;
}

void StandardConsole::correct(runtime::Tally& totals) const {
  const std::scoped_lock lock(mutex_);
  for (StepId id = 0; id < totals.steps.size(); ++id) {
    runtime::StepCounts& step = totals.steps[id];
    if (counts_[id].seen == counts_[id].shown) continue;
    step.written -= std::min(step.written, counts_[id].seen - counts_[id].shown);
    const std::uint64_t held_back = step.out - std::min(step.out, step.written);
    step.out -= held_back;
    step.filtered += held_back;
  }
}

}  // namespace weir::cli
