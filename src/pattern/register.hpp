#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "pattern/automaton.hpp"

namespace weir::pattern {

/// A row of a key, and what it is to a match.
struct Mark {
  std::int64_t row = 0;
  Label label;
};

/// What a thread remembers of its rows for one term of a condition, as bytes. No bytes are no rows. It is
/// the least that the term needs, since only threads that remember the same can be one.
struct Register {
  Term::Kind kind = Term::Kind::last;
  Variables of;
  std::int64_t skip = 0;
  bool keeps_labels = false;
  /// For PREV(CLASSIFIER()): it takes every row, whatever `of` says.
  bool takes_gaps = false;
  /// For an aggregate, whose state the bytes are. None of the functions below is for that.
  const Formula* formula = nullptr;
  const Term* term = nullptr;

  bool operator==(const Register&) const = default;

  [[nodiscard]] bool takes(Label label) const { return takes_gaps || label.is_in(of); }
  /// Appends what the bytes become with one more row.
  void add(std::string_view bytes, Mark mark, Buffer& out) const;
  /// What FIRST or LAST finds.
  [[nodiscard]] std::optional<Mark> find(std::string_view bytes) const;
  [[nodiscard]] static std::int64_t count(std::string_view bytes);
};

}  // namespace weir::pattern
