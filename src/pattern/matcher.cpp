#include "pattern/matcher.hpp"

#include <algorithm>
#include <functional>

namespace weir::pattern {
namespace {

using Outcome = Attempts::Outcome;

/// History is cleared by matching the live rows again, once it reaches back so many times as far as they do.
constexpr std::int64_t history_per_live_row = 2;
constexpr std::int64_t least_history = 16;

}  // namespace

void Matcher::resume(const Progress& progress) {
  progress_ = progress;
  has_result_ = false;
  restart();
}

void Matcher::restart() {
  skipped_ = std::max(progress_.next_start, progress_.abandoned);
  attempts_.reset(skipped_);
  ready_.clear();
}

Matcher::Stop Matcher::advance() {
  while (!has_result_) {
    waits_until_.reset();
    if (find_result()) {
      has_result_ = has_rows_for_measures();
      break;
    }
    forget_the_past();
    const std::int64_t row = attempts_.end();
    if (row == rows_.end() || (program_.conditions_look_ahead && !has_rows_after(row, attempts_.lookahead())))
      break;
    if (step()) return Stop::failure;
  }
  rows_.drop_before(progress_.next_start - program_.lookbehind);
  return has_result_ ? Stop::result : Stop::waiting;
}

bool Matcher::find_result() {
  if (progress_.next_start < progress_.abandoned)
    return offer(Result::Kind::abandoned_row, progress_.next_start);
  if (!ready_.empty()) {
    attempts_.trace(ready_.back(), result_.path);
    return offer_match(ready_.back());
  }
  for (; progress_.next_start < attempts_.end(); attempts_.retire(progress_.next_start++)) {
    const std::int64_t head = progress_.next_start;
    const Outcome outcome = attempts_.outcome(head);
    if (outcome == Outcome::open && !has_run_out(head)) return false;
    if (outcome == Outcome::open || outcome == Outcome::matched) {
      if (attempts_.trace(head, result_.path)) return offer_match(head);
      if (program_.definition.rows == sql::RowsPerMatch::one_or_timeout) {
        result_.kind = Result::Kind::timeout;
        result_.resume_at = head + 1;
        return true;
      }
    }
    if (program_.definition.rows == sql::RowsPerMatch::all_and_unmatched && head >= progress_.covered)
      return offer(Result::Kind::unmatched_row, head);
  }
  return false;
}

bool Matcher::offer(Result::Kind kind, std::int64_t start) {
  result_.kind = kind;
  result_.path.start = start;
  result_.path.runs.clear();
  result_.resume_at = start + 1;
  return true;
}

bool Matcher::offer_match(std::int64_t start) {
  result_.kind = Result::Kind::match;
  result_.number = progress_.matches + 1;
  result_.resume_at = start + 1;
  const Definition& definition = program_.definition;
  const Path& path = result_.path;
  if (definition.skip == sql::Skip::to_next_row || path.runs.empty()) return true;

  const Term::Kind end = definition.skip == sql::Skip::to_first ? Term::Kind::first : Term::Kind::last;
  const std::int64_t target = definition.skip == sql::Skip::past_last_row
                                  ? path.end()
                                  : path.find(end, definition.skip_target, 0).value_or(start);
  if (target == start) {
    result_.kind = Result::Kind::match_without_skip;
  } else {
    result_.resume_at = target;
  }
  return true;
}

void Matcher::take() {
  has_result_ = false;
  const bool is_match =
      result_.kind == Result::Kind::match || result_.kind == Result::Kind::match_without_skip;
  if (is_match && program_.numbers_matches) ++progress_.matches;
  if (is_match && program_.definition.rows == sql::RowsPerMatch::all_and_unmatched)
    progress_.covered = std::max(progress_.covered, result_.path.end());

  if (!ready_.empty()) {
    attempts_.retire(ready_.back());
    ready_.pop_back();
    progress_.given = result_.resume_at;
    return;
  }
  if (result_.kind != Result::Kind::abandoned_row) {
    attempts_.retire(progress_.next_start);
    retire_before(result_.resume_at);
  }
  progress_.next_start = result_.resume_at;
  // The later attempts took themselves for the match that this one has turned out to be.
  if (is_match && program_.conditions_read_match_number) restart();
}

void Matcher::retire_before(std::int64_t row) {
  for (skipped_ = std::max(skipped_, progress_.next_start + 1); skipped_ < row; ++skipped_)
    attempts_.retire(skipped_);
}

std::int64_t Matcher::deadline_of(std::int64_t row) const {
  const std::optional<std::int64_t> within = program_.definition.within;
  return within ? rows_.time(row) + *within : closing_time;
}

bool Matcher::has_run_out(std::int64_t start) const {
  const std::int64_t next = attempts_.end();
  return deadline_of(start) <= (next < rows_.end() ? rows_.time(next) : progress_.now);
}

bool Matcher::has_rows_after(std::int64_t row, std::int64_t count) {
  if (row + count < rows_.end() || deadline_of(row) <= progress_.now) return true;
  waits_until_ = deadline_of(row);
  return false;
}

bool Matcher::has_rows_for_measures() {
  if (!program_.measures_look_ahead) return true;
  const auto has_rows = [&](const Term& term) {
    if (term.shift <= 0) return true;
    // A running term stops short of this row, but never passes it.
    const std::optional<std::int64_t> row = result_.path.find(term.kind, term.of, term.skip);
    return !row || has_rows_after(*row, term.shift);
  };
  return std::ranges::all_of(program_.definition.measures, [&](const Formula& measure) {
    return std::ranges::all_of(measure.terms, has_rows);
  });
}

void Matcher::forget_the_past() {
  const std::int64_t past = progress_.next_start - attempts_.first();
  const std::int64_t live = attempts_.end() - progress_.next_start;
  if (past > 0 && (live == 0 || past > (history_per_live_row * live) + least_history ||
                   attempts_.bytes() > 2 * limits::pattern_bytes))
    restart();
}

bool Matcher::step() {
  const std::int64_t row = attempts_.end();
  workspace_.conditions.begin_row(rows_, row, progress_.matches + 1);
  Excess excess = attempts_.step();
  if (excess == Excess::none) excess = find_excess(row);
  const bool is_new = row >= progress_.seen;
  if (is_new) {
    progress_.seen = row + 1;
    progress_.given = 0;
  }

  if (excess != Excess::none) {
    progress_.abandoned = row + 1;
    progress_.excess = excess;
    restart();
    return false;
  }
  if (program_.has_independent_starts()) queue_independent_matches(row);
  // These would be skipped in the end, and meanwhile each may cost threads of its own.
  const std::int64_t head = progress_.next_start;
  if (program_.definition.skip == sql::Skip::past_last_row && attempts_.outcome(head) == Outcome::open &&
      attempts_.reaches_last_row(head))
    retire_before(row + 1);
  return is_new && workspace_.conditions.failure();
}

Excess Matcher::find_excess(std::int64_t row) const {
  const std::int64_t head = progress_.next_start;
  if (row - head >= limits::pattern_rows) return Excess::rows;
  const bool is_history_live = attempts_.first() == head;
  if (rows_.stored(head, row + 1).size() > limits::pattern_bytes ||
      (is_history_live && attempts_.bytes() > limits::pattern_bytes))
    return Excess::bytes;
  return Excess::none;
}

void Matcher::queue_independent_matches(std::int64_t row) {
  attempts_.list_just_matched(ready_);
  std::ranges::sort(ready_, std::greater());
  // When rows are matched again, so are starts that were done with.
  for (; !ready_.empty() && (row + 1 < progress_.seen || ready_.back() < progress_.given); ready_.pop_back())
    attempts_.retire(ready_.back());
}

std::optional<std::int64_t> Matcher::due() const {
  if (has_result_) return progress_.now;
  if (waits_until_ || !is_live()) return waits_until_;
  return deadline_of(progress_.next_start);
}

bool Matcher::holds_rows() const {
  if (!is_live()) return false;
  return program_.definition.gives_all_rows() || program_.conditions_read_match_number || has_result_ ||
         waits_until_ || attempts_.holds_a_match();
}

std::size_t Matcher::heap_bytes() const {
  // Vectors grow by doubling, and there are two generations of threads.
  return rows_.heap_bytes() + (2 * attempts_.bytes()) + (ready_.capacity() * sizeof(std::int64_t)) +
         (result_.path.runs.capacity() * sizeof(Path::Run));
}

}  // namespace weir::pattern
