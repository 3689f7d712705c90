#pragma once

#include <bit>
#include <concepts>
#include <cstring>

#include "base/buffer.hpp"

namespace weir {

static_assert(std::endian::native == std::endian::little);

/// `bytes` holds at least sizeof(Integer).
template <std::integral Integer>
Integer load_little_endian(const char* bytes) {
  Integer number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <std::integral Integer>
Integer load_big_endian(const char* bytes) {
  return std::byteswap(load_little_endian<Integer>(bytes));
}

template <std::integral Integer>
void append_little_endian(Buffer& out, Integer number) {
  char* room = out.room(sizeof number);
  std::memcpy(room, &number, sizeof number);
  out.end_at(room + sizeof number);
}

template <std::integral Integer>
void append_big_endian(Buffer& out, Integer number) {
  append_little_endian(out, std::byteswap(number));
}

}  // namespace weir
