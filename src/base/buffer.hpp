#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

namespace weir {

/// Bytes being put together for each record. Unlike std::string, appending is inlined and keeps no
/// terminator, and a writer can ask for room and fill it.
class Buffer {
 public:
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

  /// Where to write at most `count` bytes. Follow with end_at().
  [[gnu::always_inline]] char* room(std::size_t count) {
    if (count > bytes_.size() - size_) grow(count);
    return bytes_.data() + size_;
  }
  void end_at(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }

  [[gnu::always_inline]] Buffer& operator+=(char byte) {
    *room(1) = byte;
    ++size_;
    return *this;
  }

  [[gnu::always_inline]] Buffer& operator+=(std::string_view text) {
    if (text.empty()) return *this;
    std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
    return *this;
  }

 private:
  [[gnu::noinline]] void grow(std::size_t count) { bytes_.resize((2 * size_) + count); }

  std::vector<char> bytes_ = std::vector<char>(256);
  std::size_t size_ = 0;
};

}  // namespace weir
