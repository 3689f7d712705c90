#include "formats/common/window_key.hpp"

#include <limits>

#include "base/byte_order.hpp"

namespace weir::formats {

void Windowing::append(Buffer& key, Window window) const {
  if (!size_millis) append_big_endian(key, window.end);
  append_big_endian(key, window.start);
}

std::optional<Window> Windowing::take_from(std::string_view& key) const {
  if (key.size() < suffix_bytes()) return std::nullopt;
  Window window{.start = load_big_endian<std::int64_t>(key.end() - 8)};
  if (!size_millis) {
    window.end = load_big_endian<std::int64_t>(key.end() - 16);
  } else if (__builtin_add_overflow(window.start, *size_millis, &window.end)) {
    window.end = std::numeric_limits<std::int64_t>::max();
  }
  key.remove_suffix(suffix_bytes());
  return window;
}

}  // namespace weir::formats
