#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "pattern/automaton.hpp"
#include "pattern/register.hpp"

namespace weir::pattern {

using Registers = std::bitset<limits::pattern_registers>;

/// A definition, its automaton, and what the matcher can know of both beforehand.
struct Program {
  struct Condition {
    /// For each term. One without a register counts from the row in hand.
    std::vector<std::optional<std::size_t>> registers;
    /// Whether any has one, so that the answer may differ between threads.
    bool reads_memory = false;
    /// Rows after the one in hand that it may read.
    std::int64_t lookahead = 0;
  };

  Definition definition;
  Automaton automaton;
  std::vector<Condition> conditions;  ///< By Variable.
  std::vector<Register> registers;
  /// By position: those that a later condition may read. Forgetting the others lets more threads be alike.
  std::vector<Registers> remembered;

  /// Rows before a match's first that PREV may read.
  std::int64_t lookbehind = 0;
  bool conditions_look_ahead = false;
  bool measures_look_ahead = false;
  bool conditions_read_match_number = false;
  bool numbers_matches = false;
  bool has_alternatives = false;

  /// Whether no match can skip or renumber another, so that none need wait for an earlier start.
  [[nodiscard]] bool has_independent_starts() const {
    return definition.skip == sql::Skip::to_next_row && !numbers_matches &&
           definition.rows != sql::RowsPerMatch::all_and_unmatched;
  }
  /// Whether a key's next row needs to know that there were rows before.
  [[nodiscard]] bool remembers_rows() const {
    return lookbehind > 0 || automaton.first_start != automaton.start;
  }
};

}  // namespace weir::pattern
