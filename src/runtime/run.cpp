#include "runtime/run.hpp"

namespace weir::runtime {

void Run::count(const Tally& tally) {
  const std::scoped_lock lock(mutex_);
  totals_.add(tally);
}

Tally Run::totals() const {
  const std::scoped_lock lock(mutex_);
  return totals_;
}

}  // namespace weir::runtime
