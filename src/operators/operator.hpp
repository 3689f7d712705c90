#pragma once

#include <cstdint>
#include <string>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "expr/labelled.hpp"
#include "types/row.hpp"

namespace weir::operators {

/// What the operators of one query share while a record passes through them.
class Context {
 public:
  /// With `rejects_failures`, a failing expression fails the record instead of giving NULL.
  Context(Arena& arena, bool rejects_failures) : arena_(arena), rejects_failures_(rejects_failures) {}

  [[nodiscard]] Verdict evaluate(const expr::Labelled& expression, const Row& row, Value& result) {
    expr::Frame frame{.row = &row, .arena = arena_};
    result = expression.code->evaluate(frame);
    if (!frame.failure) [[likely]]
      return std::nullopt;
    result = Value();
    return note_failure(expression, *frame.failure);
  }

  /// Expressions that failed and gave NULL since forget_failures(), and why the first did.
  [[nodiscard]] std::uint64_t failures() const { return failures_; }
  [[nodiscard]] const std::string& first_failure() const { return first_failure_; }
  void forget_failures() { failures_ = 0; }

 private:
  Verdict note_failure(const expr::Labelled& expression, const std::string& reason);

  Arena& arena_;
  bool rejects_failures_;
  std::uint64_t failures_ = 0;
  std::string first_failure_;
};

/// One step of a query for one partition, driven by one thread at a time.
/// It hands its results to the next operator before it returns.
class Operator {
 public:
  virtual ~Operator() = default;

  /// After a fault, the task takes back whatever the query has emitted for this record.
  [[nodiscard]] virtual Verdict push(const Row& row, Context& context) = 0;
};

}  // namespace weir::operators
