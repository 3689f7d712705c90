#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weir::json {

/// Up to eight characters of a number, read as one word. A loop over digits would mispredict its
/// end on nearly every number.
class ShortNumber {
 public:
  static constexpr std::size_t max_size = 8;

  /// The `size` characters before `end`. All eight bytes before it must be readable.
  ShortNumber(const char* end, std::size_t size) {
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(&digits_, end - max_size, max_size);
    digits_ = (digits_ ^ each_byte('0')) & (~std::uint64_t{0} << (8 * (max_size - size)));
  }

  [[nodiscard]] bool is_all_digits() const {
    return ((digits_ | (digits_ + each_byte(6))) & each_byte(0xF0)) == 0;
  }

  /// Joins neighbouring digits into pairs, pairs into fours, and the two fours.
  [[nodiscard]] std::int64_t value() const {
    const std::uint64_t pairs = ((digits_ * 10) + (digits_ >> 8U)) & 0x00FF'00FF'00FF'00FF;
    const std::uint64_t fours = ((pairs * 100) + (pairs >> 16U)) & 0x0000'FFFF'0000'FFFF;
    return static_cast<std::int64_t>(((fours * 10'000) + (fours >> 32U)) & 0xFFFF'FFFF);
  }

 private:
  static constexpr std::uint64_t each_byte(std::uint64_t byte) { return byte * 0x0101'0101'0101'0101; }

  std::uint64_t digits_ = 0;  // one a byte, the first in the lowest, after leading zeros
};

}  // namespace weir::json
