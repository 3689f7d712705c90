#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pattern/register.hpp"
#include "pattern/rows.hpp"

namespace weir::pattern {

/// An expression that has failed, in whole or in part.
struct Failure {
  const expr::Labelled* expression = nullptr;
  std::string message;
  /// It is the script's own REJECT.
  bool is_rejection = false;
};

/// Computes terms and formulas over a key's rows, for conditions and for measures. What fails is NULL.
class TermReader {
 public:
  /// The definition must outlive this.
  explicit TermReader(const Definition& definition);

  /// Values point into the rows and the arena. The first failure from now on goes to `failure`.
  void begin(const Rows& rows, Value match_number, Arena& arena, std::optional<Failure>& failure) {
    rows_ = &rows;
    arena_ = &arena;
    failure_ = &failure;
    columns_.back() = match_number;
  }
  [[nodiscard]] Value match_number() const { return columns_.back(); }

  [[nodiscard]] Value column(std::int64_t row, std::size_t index) const;
  /// An ARRAY of that column of those rows.
  [[nodiscard]] Value collect(std::span<const std::int64_t> rows, std::size_t index) const;
  /// The term's argument, `shift` rows on from `row`. `label` is that of the row where it ends up.
  [[nodiscard]] Value navigate(const Formula& formula, const Term& term, std::int64_t row, Label label);
  /// Appends the aggregate's state with one more row, or as it was if that fails.
  void add(const Formula& formula, const Term& term, std::string_view state, Mark mark, Buffer& out,
           std::int64_t sequence = 0);
  /// Appends the state of the rows of both, or the earlier if that fails.
  void merge(const Formula& formula, const Term& term, std::string_view earlier, std::string_view later,
             Buffer& out);
  /// It points into the state.
  [[nodiscard]] Value result(const Formula& formula, const Term& term, std::string_view state);
  [[nodiscard]] Value evaluate(const Formula& formula, std::span<const Value> terms);

 private:
  /// Fills arguments_.
  void read_arguments(const Formula& formula, const Term& term, Mark mark);
  /// If the frame has failed, puts `state` in place of all after the first `before` bytes.
  void fall_back(const Formula& formula, expr::Frame& frame, std::string_view state, std::size_t before,
                 Buffer& out);
  Value checked(Value value, const Formula& formula, expr::Frame& frame);

  const Definition& definition_;
  const Rows* rows_ = nullptr;
  Arena* arena_ = nullptr;
  std::optional<Failure>* failure_ = nullptr;
  std::vector<Value> columns_;
  std::vector<Value> arguments_;
};

}  // namespace weir::pattern
