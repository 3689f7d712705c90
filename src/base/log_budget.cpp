#include "base/log_budget.hpp"

#include <algorithm>
#include <utility>

namespace weir::log {

bool Budget::admits(Time now) {
  refill(now);
  if (left_out_ == 0 && balance_ > 0) return true;
  if (left_out_++ == 0) paused_until_ = now + least_pause;
  return false;
}

bool Budget::owes_notice(Time now) {
  refill(now);
  return left_out_ > 0 && now >= paused_until_ && balance_ > 0;
}

std::uint64_t Budget::take_left_out() { return std::exchange(left_out_, 0); }

void Budget::refill(Time now) {
  const std::chrono::duration<double> passed = now - std::exchange(refilled_, now);
  balance_ = std::min<double>(burst_bytes, balance_ + (passed.count() * bytes_a_second));
}

}  // namespace weir::log
