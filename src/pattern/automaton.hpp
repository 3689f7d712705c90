#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pattern/definition.hpp"

namespace weir::pattern {

/// What a row is to a match.
struct Label {
  enum class Role : std::uint8_t {
    shown,
    excluded,
    gap,
    /// The match ended before this row, and only waits to be certain.
    after,
  };
  Role role = Role::after;
  Variable variable = 0;

  [[nodiscard]] bool is_mapped() const { return role <= Role::excluded; }
  [[nodiscard]] bool is_in(const Variables& set) const { return is_mapped() && set[variable]; }
  bool operator==(const Label&) const = default;
};

using PositionId = std::uint32_t;

/// A place in the pattern where a thread waits for a row.
struct Position {
  enum class Kind : std::uint8_t {
    /// It takes a row that fits the label's variable.
    variable,
    /// It takes a row that fits none of `shunned`. So does the next.
    gap,
    /// It is a match once time is up. So is the next, which takes no row.
    absence,
    end,
    /// It is a match, unless a preferred thread finds one. The last row completed it.
    matched,
    /// The same, from the next row on.
    held,
  };
  Kind kind = Kind::variable;
  Label label;
  std::vector<Variable> shunned;
  /// Where the thread goes with the row, most preferred first.
  std::vector<PositionId> next;

  [[nodiscard]] bool is_match() const { return kind >= Kind::matched; }
  [[nodiscard]] bool matches_at_deadline() const { return kind >= Kind::absence; }
  /// Whose conditions it asks about a row.
  [[nodiscard]] std::span<const Variable> tested() const {
    return kind == Kind::variable ? std::span(&label.variable, 1) : std::span(shunned);
  }
};

/// A pattern with its quantifiers written out, and with every choice that takes no row made beforehand.
struct Automaton {
  std::vector<Position> positions;
  std::vector<PositionId> start;
  /// For a key's very first row, where `^` holds.
  std::vector<PositionId> first_start;
};

/// Throws ScriptError.
Automaton build_automaton(const sql::Pattern& pattern, const Definition& definition);

}  // namespace weir::pattern
