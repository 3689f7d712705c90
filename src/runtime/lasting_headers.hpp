#pragma once

#include <span>

#include "base/arena.hpp"
#include "base/record.hpp"

namespace weir::runtime {

/// The record's headers, for as long as the output whose arena this is. Those of an input record last that
/// long anyway. A record without bytes may have been read back from state, so its headers are copied.
inline std::span<const Header> lasting_headers(const Record& origin, Arena& arena) {
  if (origin.headers.empty() || origin.key || origin.value) return origin.headers;
  const std::span<Header> copies = arena.array<Header>(origin.headers.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const Header& header = origin.headers[i];
    copies[i] = {.name = arena.copy(header.name)};
    if (header.value) copies[i].value = arena.copy(*header.value);
  }
  return copies;
}

}  // namespace weir::runtime
