#include "pattern/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "pattern/program.hpp"

namespace weir::pattern {
namespace {

constexpr std::int64_t unreachable = std::numeric_limits<std::int32_t>::max();

bool navigates(const Term& term) { return term.kind == Term::Kind::first || term.kind == Term::Kind::last; }
bool reads_match_number(const Term& term) {
  return term.kind == Term::Kind::match_number || term.reads_match_number;
}
bool starts_at_row_in_hand(const Term& term, std::size_t tested) {
  return term.kind == Term::Kind::last && term.skip == 0 && term.of[tested];
}

std::optional<Register> register_for(const Formula& formula, const Term& term, std::size_t tested) {
  if (term.kind == Term::Kind::match_number || term.kind == Term::Kind::timed_out) return std::nullopt;
  if (term.kind == Term::Kind::aggregate)
    return Register{.kind = term.kind, .of = term.of, .formula = &formula, .term = &term};
  if (term.reads_classifier && term.shift != 0) {
    if (term.shift < 0 && starts_at_row_in_hand(term, tested))
      return Register{.skip = -term.shift, .keeps_labels = true, .takes_gaps = true};
    throw ScriptError(term.span,
                      term.shift > 0 ? "a condition cannot read the classifier of a later row"
                                     : "in a condition, PREV reads a classifier only from the row in hand",
                      "write PREV(CLASSIFIER(), n), FIRST(CLASSIFIER(), n) or LAST(CLASSIFIER(), n)");
  }
  if (starts_at_row_in_hand(term, tested)) return std::nullopt;
  return Register{.kind = term.kind, .of = term.of, .skip = term.skip, .keeps_labels = term.reads_classifier};
}

std::size_t add_register(const Register& wanted, Span span, Program& program) {
  const std::size_t number = std::ranges::find(program.registers, wanted) - program.registers.begin();
  if (number == limits::pattern_registers) {
    throw ScriptError(span,
                      fmt::format("the conditions take more values from earlier rows than the limit of {}",
                                  limits::pattern_registers));
  }
  if (number == program.registers.size()) program.registers.push_back(wanted);
  return number;
}

void plan_conditions(Program& program) {
  for (const Definition::Condition& defined : program.definition.variables) {
    const std::size_t tested = program.conditions.size();
    Program::Condition& condition = program.conditions.emplace_back();
    if (!defined.formula) continue;
    for (const Term& term : defined.formula->terms) {
      const std::optional<Register> wanted = register_for(*defined.formula, term, tested);
      condition.registers.push_back(wanted ? std::optional(add_register(*wanted, term.span, program))
                                           : std::nullopt);
      condition.reads_memory = condition.reads_memory || wanted;
      condition.lookahead = std::max(condition.lookahead, term.shift);
      if (reads_match_number(term)) program.conditions_read_match_number = program.numbers_matches = true;
    }
    if (condition.lookahead > 0) program.conditions_look_ahead = true;
  }
}

void find_remembered(Program& program) {
  const std::vector<Position>& positions = program.automaton.positions;
  std::vector<Registers> read_by(program.conditions.size());
  for (std::size_t variable = 0; variable < read_by.size(); ++variable) {
    for (const std::optional<std::size_t> number : program.conditions[variable].registers) {
      if (number) read_by[variable].set(*number);
    }
  }
  std::vector<Registers> read_at(positions.size());
  for (std::size_t id = 0; id < positions.size(); ++id) {
    for (const Variable variable : positions[id].tested()) read_at[id] |= read_by[variable];
  }

  program.remembered.resize(positions.size());
  // Positions are numbered from the pattern's end, so only loops take further rounds.
  for (bool has_grown = !program.registers.empty(); std::exchange(has_grown, false);) {
    for (std::size_t id = 0; id < positions.size(); ++id) {
      Registers later;
      for (const PositionId next : positions[id].next) later |= read_at[next] | program.remembered[next];
      has_grown = std::exchange(program.remembered[id], later) != later || has_grown;
    }
  }
}

/// By variable: the fewest rows of a match before one that is tested for it.
std::vector<std::int64_t> find_depths(const Program& program) {
  const Automaton& automaton = program.automaton;
  std::vector<std::int64_t> depths(program.conditions.size(), unreachable);
  std::vector<bool> is_reached(automaton.positions.size());
  std::vector<PositionId> level = automaton.start;
  level.insert(level.end(), automaton.first_start.begin(), automaton.first_start.end());
  for (std::int64_t depth = 0; !level.empty(); ++depth) {
    for (const PositionId id : std::exchange(level, {})) {
      if (is_reached[id]) continue;
      is_reached[id] = true;
      const Position& position = automaton.positions[id];
      for (const Variable variable : position.tested()) depths[variable] = std::min(depths[variable], depth);
      level.insert(level.end(), position.next.begin(), position.next.end());
    }
  }
  return depths;
}

void find_lookbehind(Program& program) {
  const std::vector<std::int64_t> depths = find_depths(program);
  const auto note = [&](const Term& term, const Variables& from) {
    for (std::size_t variable = 0; variable < depths.size(); ++variable) {
      if (navigates(term) && from[variable])
        program.lookbehind = std::max(program.lookbehind, -term.shift - depths[variable]);
    }
  };
  for (std::size_t tested = 0; tested < depths.size(); ++tested) {
    const std::optional<Formula>& formula = program.definition.variables[tested].formula;
    if (!formula) continue;
    for (const Term& term : formula->terms)
      note(term, starts_at_row_in_hand(term, tested) ? Variables().set(tested) : term.of);
  }
  for (const Formula& measure : program.definition.measures) {
    for (const Term& term : measure.terms) note(term, term.of);
  }
}

void check_skip(const Program& program) {
  const Definition& definition = program.definition;
  if (definition.skip != sql::Skip::to_first && definition.skip != sql::Skip::to_last) return;
  const std::vector<Position>& positions = program.automaton.positions;
  const auto is_target = [&](PositionId id) { return positions[id].label.is_in(definition.skip_target); };
  const auto leads_to_target = [&](const Position& position) {
    return std::ranges::any_of(position.next, is_target);
  };
  const bool may_come_later = std::ranges::any_of(positions, leads_to_target);
  const bool always_begins = std::ranges::all_of(program.automaton.first_start, is_target) &&
                             std::ranges::all_of(program.automaton.start, is_target);
  if (may_come_later && (definition.skip == sql::Skip::to_last || !always_begins)) return;
  throw ScriptError(definition.skip_name.span,
                    fmt::format("skipping to {} would never get past the first row of a match",
                                printable(definition.skip_name.text)),
                    "skip to a later variable, or write AFTER MATCH SKIP TO NEXT ROW");
}

bool has_alternatives(const sql::Pattern& pattern) {
  const bool chooses =
      pattern.kind == sql::Pattern::Kind::alternation || pattern.kind == sql::Pattern::Kind::permutation;
  return (chooses && pattern.parts.size() > 1) || std::ranges::any_of(pattern.parts, has_alternatives);
}

/// Whether a match is likely to have to wait for an earlier start that is still open.
bool may_overtake(const Program& program) {
  const auto branches = [](const Position& position) { return position.next.size() > 1; };
  const bool lengths_differ =
      program.automaton.start.size() > 1 || std::ranges::any_of(program.automaton.positions, branches);
  return lengths_differ && !program.has_independent_starts() &&
         (program.has_alternatives || !program.registers.empty());
}

}  // namespace

std::shared_ptr<const Program> compile(Definition definition, const sql::Pattern& pattern) {
  auto program = std::make_shared<Program>();
  program->automaton = build_automaton(pattern, definition);
  program->definition = std::move(definition);
  program->has_alternatives = has_alternatives(pattern);
  check_skip(*program);
  plan_conditions(*program);
  find_remembered(*program);
  find_lookbehind(*program);
  for (const Formula& measure : program->definition.measures) {
    for (const Term& term : measure.terms) {
      if (reads_match_number(term)) program->numbers_matches = true;
      if (term.shift > 0) program->measures_look_ahead = true;
    }
  }
  return program;
}

const Definition& definition_of(const Program& program) { return program.definition; }

bool waits_for_time(const Program& program) {
  if (!program.definition.within) return false;
  if (program.definition.rows == sql::RowsPerMatch::one_or_timeout || program.conditions_look_ahead ||
      program.measures_look_ahead || may_overtake(program))
    return true;
  const std::vector<Position>& positions = program.automaton.positions;
  // A match is held if it is not the first choice, as after a greedy quantifier.
  const auto holds_a_match = [&](const std::vector<PositionId>& next) {
    return std::ranges::any_of(next, [&](PositionId id) {
      return positions[id].matches_at_deadline() && (id != next.front() || !positions[id].is_match());
    });
  };
  return holds_a_match(program.automaton.start) ||
         std::ranges::any_of(positions, holds_a_match, &Position::next);
}

bool remembers_every_key(const Program& program) {
  return program.remembers_rows() || program.numbers_matches;
}

}  // namespace weir::pattern
