#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace weir::log {

/// What the lines of one level may take: this much at once, and then so much a second.
inline constexpr std::size_t burst_bytes = std::size_t{256} * 1024;
inline constexpr std::size_t bytes_a_second = 256;
/// Once a line is left out, so are all for this long. A flood then costs few notices.
inline constexpr std::chrono::seconds least_pause{10};

/// Decides which lines of one level are written, and counts the others.
class Budget {
 public:
  using Time = std::chrono::steady_clock::time_point;

  explicit Budget(Time now) : refilled_(now) {}

  /// Whether a line may be written, whatever its length. If not, it counts as left out.
  bool admits(Time now);
  void spend(std::size_t bytes) { balance_ -= static_cast<double>(bytes); }

  /// Whether lines were left out, and the pause is over.
  bool owes_notice(Time now);
  /// Ends the pause, and gives the number of lines that it left out.
  std::uint64_t take_left_out();

 private:
  void refill(Time now);

  double balance_ = burst_bytes;
  Time refilled_;
  Time paused_until_;
  std::uint64_t left_out_ = 0;
};

}  // namespace weir::log
