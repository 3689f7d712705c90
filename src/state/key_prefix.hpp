#pragma once

#include <cstdint>
#include <string_view>

#include "base/byte_order.hpp"
#include "state/layout.hpp"

/// Numbers that sort as keys do, wherever they differ.
namespace weir::state {

/// The first eight bytes.
inline std::uint64_t prefix_of(std::string_view key) {
  constexpr std::size_t size = sizeof(std::uint64_t);
  if (key.size() >= size) return load_big_endian<std::uint64_t>(key.begin());
  std::uint64_t prefix = 0;
  for (std::size_t i = 0; i < key.size(); ++i)
    prefix |= std::uint64_t{static_cast<unsigned char>(key[i])} << (8 * (size - 1 - i));
  return prefix;
}

/// A byte for the length of the list, if any, and then seven of the list or else of the key.
inline std::uint64_t prefix_of(const Address& address) {
  if (!address.list) return prefix_of(address.key) >> 8U;
  constexpr std::uint64_t longest = 0xFF;
  const std::uint64_t length = address.list->size() + 1;
  return length >= longest ? longest << 56U : (length << 56U) | (prefix_of(*address.list) >> 8U);
}

}  // namespace weir::state
