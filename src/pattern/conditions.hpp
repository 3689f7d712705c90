#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pattern/program.hpp"
#include "pattern/terms.hpp"

namespace weir::pattern {

/// Answers for threads about one row at a time. A thread's memory is the bytes of its registers. A condition
/// that reads none is computed once for the row.
class Conditions {
 public:
  /// The program must outlive this.
  explicit Conditions(const Program& program);

  void begin_row(const Rows& rows, std::int64_t row, std::int64_t match_number);
  /// Whether a thread at the position takes the row.
  [[nodiscard]] bool passes(const Position& position, std::string_view memory);
  /// The thread's memory once it has. It lasts until the next call.
  [[nodiscard]] std::string_view remember(PositionId id, std::string_view memory);
  /// The first for this row.
  [[nodiscard]] std::optional<Failure>& failure() { return failure_; }

 private:
  struct Answer {
    std::uint64_t round = 0;
    bool fits = false;
  };

  bool fits(Variable variable, std::string_view memory);
  bool evaluate(Variable variable, std::string_view memory);
  Value read(const Formula& formula, const Term& term, std::optional<std::size_t> number, Mark in_hand,
             std::string_view memory);
  /// It lasts until the next call.
  std::string_view with_row(const Register& kept, std::string_view bytes, Mark mark);

  const Program& program_;
  TermReader reader_;
  Arena arena_;
  std::optional<Failure> failure_;
  std::int64_t row_ = 0;
  std::uint64_t round_ = 0;
  std::vector<Answer> answers_;  // by Variable
  std::vector<Value> terms_;
  Buffer register_;
  Buffer memory_;
};

}  // namespace weir::pattern
