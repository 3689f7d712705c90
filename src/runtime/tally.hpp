#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/fault.hpp"

namespace weir::runtime {

/// How often something went wrong, and the first instance.
struct Incidents {
  std::uint64_t count = 0;
  std::string first;

  void add(const Incidents& other);
};

/// What became of the records that reached one step. `in` is `out` plus `filtered` plus dead letters.
struct StepCounts {
  std::uint64_t in = 0;
  std::uint64_t out = 0;  ///< Those that were written, or entered state.
  std::uint64_t filtered = 0;
  std::uint64_t written = 0;  ///< The rows that a query made of its `out`. More, if it splits or joins them.
  std::array<Incidents, fault_stage_names.size()> dead_letters;  ///< By FaultStage.
  Incidents failed_expressions;                                  ///< Those that gave NULL instead.

  [[nodiscard]] std::uint64_t dead_letter_count() const;
};

/// Counts for every step of a topology.
struct Tally {
  std::vector<StepCounts> steps;  ///< By StepId.
  std::uint64_t records = 0;      ///< Those that came from outside the script.

  void add(const Tally& other);
  /// Back to zero, keeping the memory.
  void clear();
};

}  // namespace weir::runtime
