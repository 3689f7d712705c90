#include "runtime/tally.hpp"

#include <algorithm>

namespace weir::runtime {

void Incidents::add(const Incidents& other) {
  if (count == 0) first = other.first;
  count += other.count;
}

std::uint64_t StepCounts::dead_letter_count() const {
  std::uint64_t total = 0;
  for (const Incidents& stage : dead_letters) total += stage.count;
  return total;
}

void Tally::add(const Tally& other) {
  records += other.records;
  if (steps.size() < other.steps.size()) steps.resize(other.steps.size());
  for (std::size_t id = 0; id < other.steps.size(); ++id) {
    StepCounts& total = steps[id];
    const StepCounts& more = other.steps[id];
    total.in += more.in;
    total.out += more.out;
    total.written += more.written;
    total.filtered += more.filtered;
    for (std::size_t stage = 0; stage < total.dead_letters.size(); ++stage) {
      total.dead_letters[stage].add(more.dead_letters[stage]);
    }
    total.failed_expressions.add(more.failed_expressions);
  }
}

void Tally::clear() {
  records = 0;
  std::ranges::fill(steps, StepCounts{});
}

}  // namespace weir::runtime
