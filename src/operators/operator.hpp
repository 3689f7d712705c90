#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "expr/labelled.hpp"
#include "types/row.hpp"

namespace weir::operators {

/// What the operators of one query share while a record passes through them.
class Context {
 public:
  /// With `rejects_failures`, a failing expression fails the record instead of giving NULL.
  Context(Arena& arena, bool rejects_failures) : arena_(&arena), rejects_failures_(rejects_failures) {}

  /// Holds what is computed for the row in hand.
  [[nodiscard]] Arena& arena() const { return *arena_; }
  /// Gives the arena that was in use, which the caller must put back.
  Arena& swap_arena(Arena& arena) { return *std::exchange(arena_, &arena); }

  [[nodiscard]] Verdict evaluate(const expr::Labelled& expression, const Row& row, Value& result) {
    expr::Frame frame{.row = &row, .arena = *arena_};
    result = expression.code->evaluate(frame);
    if (!frame.failure && !frame.tolerated) [[likely]]
      return std::nullopt;
    if (frame.failure) result = Value();
    return note_failure(expression, frame);
  }

  /// For a frame that has a failure, or a tolerated one. Counts it, unless it fails the record.
  [[nodiscard]] Verdict note_failure(const expr::Labelled& expression, const expr::Frame& frame);

  /// What the record in hand has come to so far.
  struct Counts {
    std::uint64_t failures = 0;  ///< Expressions that failed and gave NULL.
    std::uint64_t children = 0;  ///< Rows made by splitting, at all levels.
    std::uint64_t written = 0;
    std::uint64_t written_bytes = 0;
    bool kept = false;  ///< It has entered state, or gone on to another partition.
  };
  void begin_record() {
    counts_ = {};
    reported_.reset();
    arena_->reset();
  }
  [[nodiscard]] Counts& counts() { return counts_; }
  [[nodiscard]] const std::string& first_failure() const { return first_failure_; }

  /// Makes the record a dead letter, although what it has done stands.
  void report(Fault fault) { reported_ = std::move(fault); }
  [[nodiscard]] Verdict& reported() { return reported_; }

 private:
  Arena* arena_;
  bool rejects_failures_;
  Counts counts_;
  std::string first_failure_;
  Verdict reported_;
};

/// One step of a query for one partition, driven by one thread at a time.
/// It hands its results to the next operator, which must outlive it, before it returns.
class Operator {
 public:
  virtual ~Operator() = default;

  /// After a fault, the task takes back whatever the query has emitted or stored for this record.
  [[nodiscard]] virtual Verdict push(const Row& row, Context& context) = 0;
};

}  // namespace weir::operators
