#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "pattern/case.hpp"

namespace weir::pattern_test {

/// The oracle's steps are used up.
struct TooManySteps {};

class Budget {
 public:
  void spend(std::size_t steps) {
    if (steps > left_) throw TooManySteps();
    left_ -= steps;
  }

 private:
  std::size_t left_ = 3'000'000;
};

struct Label {
  /// 0 for a gap row.
  char variable = 0;
  bool is_excluded = false;
};

/// Rows of a partition that are mapped to variables, and the values that conditions and measures take there.
struct Mapping {
  const Case* test = nullptr;
  Budget* budget = nullptr;
  std::span<const Event> rows;
  std::size_t start = 0;
  /// Of the rows from `start` on.
  std::vector<Label> labels;
  /// NULL for a timeout.
  Number match_number;

  [[nodiscard]] std::size_t end() const { return start + labels.size(); }

  /// The rows of a variable, the subset, or with 0 all of them, that lie before `limit`.
  [[nodiscard]] std::vector<std::size_t> rows_of(char name, std::size_t limit) const;
  /// Of the last row. Empty for UNKNOWN.
  [[nodiscard]] std::optional<bool> holds(const Condition& condition) const;
  /// As JSON. What is RUNNING sees the rows before `limit`.
  [[nodiscard]] std::string measure(const Term& term, std::size_t limit) const;

 private:
  [[nodiscard]] bool is_of(char name, std::size_t row) const;
  [[nodiscard]] Number cell(Term::Column column, std::size_t row) const;
  [[nodiscard]] Number navigate(const Term& term, std::size_t limit) const;
  [[nodiscard]] Number value(const Term& term, std::size_t limit) const;
};

}  // namespace weir::pattern_test
