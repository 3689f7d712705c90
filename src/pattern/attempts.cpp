#include "pattern/attempts.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

namespace weir::pattern {
namespace {

std::uint32_t size_of(const auto& container) { return static_cast<std::uint32_t>(container.size()); }

}  // namespace

void Attempts::Generation::clear() {
  cohorts.clear();
  threads.clear();
  memory.clear();
}

void Attempts::reset(std::int64_t first) {
  first_ = first;
  history_.reset();
  standings_.clear();
  now_.clear();
  matches_.clear();
  unretired_matches_ = 0;
}

const std::vector<PositionId>& Attempts::start_positions() const {
  const Automaton& automaton = workspace_.program.automaton;
  return end() == 0 ? automaton.first_start : automaton.start;
}

std::int64_t Attempts::lookahead() const {
  const Program& program = workspace_.program;
  std::int64_t rows = 0;
  const auto note = [&](PositionId id) {
    for (const Variable variable : program.automaton.positions[id].tested())
      rows = std::max(rows, program.conditions[variable].lookahead);
  };
  std::ranges::for_each(start_positions(), note);
  for (const Cohort& cohort : now_.cohorts) {
    if (standings_[cohort.leader].unretired > 0)
      std::ranges::for_each(now_.threads_of(cohort), note, &Thread::position);
  }
  return rows;
}

Excess Attempts::step() {
  const std::uint32_t from = size_of(now_.threads);
  for (const PositionId id : start_positions()) now_.threads.push_back({.position = id});
  const AttemptId row = history_.add_attempt();
  standings_.emplace_back();
  now_.cohorts.push_back({.leader = row, .from = from, .to = size_of(now_.threads)});

  next_.clear();
  workspace_.cohorts.clear();
  for (const Cohort& cohort : now_.cohorts) {
    if (standings_[cohort.leader].unretired == 0) continue;
    if (const Excess excess = advance(cohort, row); excess != Excess::none) return excess;
  }
  now_.cohorts.swap(next_.cohorts);
  now_.threads.swap(next_.threads);
  now_.memory.swap(next_.memory);
  return Excess::none;
}

Excess Attempts::advance(const Cohort& cohort, History::RowId row) {
  Conditions& conditions = workspace_.conditions;
  const std::uint32_t from = size_of(next_.threads);
  std::uint64_t hash = 0;
  workspace_.threads.clear();
  for (std::uint32_t slot = 0; slot < cohort.to - cohort.from; ++slot) {
    const Thread& thread = now_.threads[cohort.from + slot];
    const Position& position = position_of(thread);
    if (!conditions.passes(position, now_.memory_of(thread))) continue;

    const std::string_view memory = conditions.remember(thread.position, now_.memory_of(thread));
    const Thread moved{
        .position = thread.position, .memory_at = size_of(next_.memory), .memory_size = size_of(memory)};
    if (!memory.empty()) next_.memory.insert(next_.memory.end(), memory.begin(), memory.end());
    const std::size_t before = next_.threads.size();
    branch(moved, hash);
    if (next_.threads.size() == before) {
      next_.memory.resize(moved.memory_at);
      continue;
    }
    const History::TraceId trace = history_.extend(thread.trace, row, slot, position.label);
    for (Thread& successor : std::span(next_.threads).subspan(before)) successor.trace = trace;

    if (next_.threads.size() - from > limits::pattern_threads) return Excess::threads;
    if (next_.memory.size() > limits::pattern_bytes) return Excess::bytes;
    // What is less preferred than a match can never win.
    if (position_of(next_.threads.back()).is_match()) break;
  }
  settle({.leader = cohort.leader, .from = from, .to = size_of(next_.threads)}, hash, row + 1);
  return next_.threads.size() > limits::pattern_threads ? Excess::threads : Excess::none;
}

void Attempts::branch(const Thread& thread, std::uint64_t& hash) {
  const std::uint64_t of_memory =
      thread.memory_size == 0 ? 0 : std::hash<std::string_view>()(next_.memory_of(thread));
  for (const PositionId id : position_of(thread).next) {
    Thread successor = thread;
    successor.position = id;
    const std::uint64_t of_thread = mixed(of_memory, id + 1);
    const auto is_alike = [&](std::uint32_t other) {
      return next_.is_alike(next_.threads[other], successor);
    };
    if (workspace_.threads.find_or_add(of_thread, next_.threads.size(), is_alike)) continue;
    next_.threads.push_back(successor);
    hash = mixed(hash, of_thread);
  }
}

void Attempts::settle(const Cohort& cohort, std::uint64_t hash, History::RowId next_row) {
  Standing& standing = standings_[cohort.leader];
  const std::span<const Thread> threads = next_.threads_of(cohort);
  const auto is_alike = [&](std::uint32_t other) {
    return std::ranges::equal(threads, next_.threads_of(next_.cohorts[other]),
                              [&](const Thread& a, const Thread& b) { return next_.is_alike(a, b); });
  };
  if (threads.empty()) {
    standing.outcome = Outcome::failed;
  } else if (position_of(threads.front()).is_match()) {
    standing.outcome = Outcome::matched;
    standing.place = size_of(matches_);
    matches_.push_back({.leader = cohort.leader, .tip = {.trace = threads.front().trace, .row = next_row}});
    unretired_matches_ += standing.unretired;
  } else if (const auto twin = workspace_.cohorts.find_or_add(hash, next_.cohorts.size(), is_alike)) {
    merge(next_.cohorts[*twin], cohort, next_row);
    standings_[next_.cohorts[*twin].leader].place = *twin;
  } else {
    standing.place = size_of(next_.cohorts);
    next_.cohorts.push_back(cohort);
    return;
  }
  next_.threads.resize(cohort.from);
}

void Attempts::merge(Cohort& into, const Cohort& added, History::RowId next_row) {
  const std::span<Thread> joining = std::span(next_.threads).subspan(added.from);
  AttemptId follower = added.leader;
  if (history_.size_of(follower) > history_.size_of(into.leader)) {
    std::swap(follower, into.leader);
    std::ranges::swap_ranges(joining, std::span(next_.threads).subspan(into.from, joining.size()));
  }
  history_.join(follower, into.leader, next_row);
  for (const Thread& thread : joining) history_.keep(thread.trace);
  standings_[into.leader].unretired += standings_[follower].unretired;
}

void Attempts::list_just_matched(std::vector<std::int64_t>& starts) const {
  for (const Match& match : std::views::reverse(matches_)) {
    if (match.tip.row != standings_.size()) break;
    AttemptId member = match.leader;
    do {
      if (!standings_[member].is_retired) starts.push_back(first_ + member);
      member = history_.next_member(member);
    } while (member != match.leader);
  }
}

Attempts::Outcome Attempts::outcome(std::int64_t start) const {
  return standings_[start - first_].is_retired ? Outcome::retired : standing_of(start).outcome;
}

bool Attempts::reaches_last_row(std::int64_t start) const {
  const std::span<const Thread> threads = now_.threads_of(now_.cohorts[standing_of(start).place]);
  // A preferred absence may yet win, with a match that has ended before.
  const auto may_end_earlier = [&](const Thread& thread) {
    return position_of(thread).kind == Position::Kind::absence;
  };
  return position_of(threads.back()).kind == Position::Kind::matched &&
         std::ranges::none_of(threads, may_end_earlier);
}

bool Attempts::holds_a_match() const {
  const auto holds = [&](const Cohort& cohort) {
    return standings_[cohort.leader].unretired > 0 &&
           std::ranges::any_of(now_.threads_of(cohort), [&](const Thread& thread) {
             return position_of(thread).matches_at_deadline();
           });
  };
  return unretired_matches_ > 0 || std::ranges::any_of(now_.cohorts, holds);
}

bool Attempts::trace(std::int64_t start, Path& path) const {
  const Standing& standing = standing_of(start);
  const auto id = static_cast<AttemptId>(start - first_);
  if (standing.outcome == Outcome::matched) {
    history_.trace(id, matches_[standing.place].tip, first_, path);
    return true;
  }
  const std::span<const Thread> threads = now_.threads_of(now_.cohorts[standing.place]);
  const auto winner = std::ranges::find_if(
      threads, [&](const Thread& thread) { return position_of(thread).matches_at_deadline(); });
  const bool is_match = winner != threads.end();
  if (!is_match && workspace_.program.definition.rows != sql::RowsPerMatch::one_or_timeout) return false;
  const auto slot = static_cast<std::uint32_t>(is_match ? winner - threads.begin() : 0);
  history_.trace(id, {.trace = threads[slot].trace, .slot = slot, .row = size_of(standings_)}, first_, path);
  return is_match;
}

void Attempts::retire(std::int64_t start) {
  const auto id = static_cast<AttemptId>(start - first_);
  if (std::exchange(standings_[id].is_retired, true)) return;
  Standing& shared = standings_[history_.leader_of(id)];
  --shared.unretired;
  if (shared.outcome == Outcome::matched) --unretired_matches_;
}

std::size_t Attempts::bytes() const {
  return history_.bytes() + std::span(standings_).size_bytes() + std::span(matches_).size_bytes() +
         std::span(now_.threads).size_bytes() + now_.memory.size();
}

}  // namespace weir::pattern
