#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/fault.hpp"
#include "operators/look_back_plan.hpp"
#include "types/row.hpp"

namespace weir::operators {

/// A summary is the states of a frame's calls over some rows that follow one another, or the reason why they
/// could not be computed. It is stored data. No bytes are the summary of no rows.
using Summary = std::string_view;

/// Computes summaries. Each lies in the arena, or is one of those that it was made from.
class Summaries {
 public:
  /// The calls must outlive it.
  explicit Summaries(std::span<const LookBackPlan::Call> calls);

  /// `sequence` grows with each row of a key, if summaries are to be merged.
  [[nodiscard]] Summary add(Summary earlier, const Row& row, std::int64_t sequence, Arena& arena);
  [[nodiscard]] Summary merge(Summary earlier, Summary later, Arena& arena);
  /// A failure in its place, if it takes more than `room` bytes.
  [[nodiscard]] static Summary fit(Summary summary, std::size_t room);

  [[nodiscard]] static Verdict failure_of(Summary summary);
  /// One for each call, from the summary without the current row or that with it. They point into those.
  [[nodiscard]] Verdict results(Summary without, Summary with, std::span<Value> out, Arena& arena) const;

  [[nodiscard]] bool any_includes_current_row() const { return any_includes_; }

 private:
  template <class Change>
  Summary change_each(Arena& arena, Change change);

  std::span<const LookBackPlan::Call> calls_;
  bool any_includes_;
  Buffer state_;
  Buffer summary_;
};

}  // namespace weir::operators
