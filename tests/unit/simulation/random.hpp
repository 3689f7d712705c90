#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace weir::simulation {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same anywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31U);
  }

  std::size_t below(std::size_t count) { return next() % count; }
  /// Both are included.
  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace weir::simulation
