#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>

#include "transport/files/byte_source.hpp"

namespace weir::files {

/// Gives its bytes `piece` at a time, as a pipe might.
class PieceSource final : public ByteSource {
 public:
  PieceSource(std::string bytes, std::size_t piece, bool interrupted = false)
      : bytes_(std::move(bytes)), piece_(piece), interrupted_(interrupted) {}

  std::size_t read(std::span<char> room) override {
    const std::size_t count = bytes_.copy(room.data(), std::min(piece_, room.size()), at_);
    at_ += count;
    return count;
  }
  [[nodiscard]] bool paused() override { return false; }
  [[nodiscard]] bool interrupted() const override { return interrupted_; }

 private:
  std::string bytes_;
  std::size_t piece_;
  bool interrupted_;
  std::size_t at_ = 0;
};

inline std::string read_all(ByteSource& source) {
  std::string all;
  std::array<char, 100> room{};
  while (const std::size_t count = source.read(room)) all.append(room.data(), count);
  return all;
}

}  // namespace weir::files
