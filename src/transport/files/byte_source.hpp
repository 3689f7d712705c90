#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"

namespace weir::files {

/// How much is read or written at a time: enough to hide the system call, and still in the cache.
inline constexpr std::size_t chunk_bytes = 64 * limits::kib;

/// Bytes in order: a file, or what a filter makes of one.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Waits for a byte, then takes what has arrived. Returns 0 from the end on. Throws RunError.
  virtual std::size_t read(std::span<char> room) = 0;
  /// Whether a pipe has gone quiet, so that read() may wait for long.
  [[nodiscard]] virtual bool paused() = 0;
  /// Whether the end was a request to stop, and not the end of the data.
  [[nodiscard]] virtual bool interrupted() const = 0;
};

/// A source whose next bytes can be looked at before they are taken.
class Lookahead final : public ByteSource {
 public:
  explicit Lookahead(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}

  /// Read from the inner source and not yet taken. Valid until the next extend() or read().
  [[nodiscard]] std::string_view held() const { return std::string_view(buffer_).substr(taken_); }
  /// Adds to held(). False at the end.
  bool extend();
  /// Whether extend() may wait for long.
  [[nodiscard]] bool is_quiet() { return inner_->paused(); }
  bool extend_if_flowing() { return !is_quiet() && extend(); }
  void take(std::size_t count) { taken_ += count; }

  std::size_t read(std::span<char> room) override;
  [[nodiscard]] bool paused() override { return held().empty() && is_quiet(); }
  [[nodiscard]] bool interrupted() const override { return inner_->interrupted(); }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string buffer_;
  std::size_t taken_ = 0;
};

/// A source that transforms another.
class Filter : public ByteSource {
 public:
  explicit Filter(std::unique_ptr<Lookahead> input) : input_(std::move(input)) {}

  [[nodiscard]] bool paused() override { return input_->paused(); }
  [[nodiscard]] bool interrupted() const final { return input_->interrupted(); }

 protected:
  Lookahead& input() { return *input_; }

 private:
  std::unique_ptr<Lookahead> input_;
};

}  // namespace weir::files
