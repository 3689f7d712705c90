// JSON text for the baselines' results, without allocation.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>

#include "lines.hpp"

namespace baseline {

class Digits {
 public:
  /// Lasts until the next call.
  std::string_view operator()(std::int64_t number) {
    return {digits_.data(), std::to_chars(digits_.begin(), digits_.end(), number).ptr};
  }

 private:
  std::array<char, 20> digits_{};
};

class Quoted {
 public:
  /// Lasts until the next call.
  std::string_view operator()(std::string_view text) {
    builder_.clear();
    builder_.escape_and_append_with_quotes(text);
    return builder_.view().value();
  }

 private:
  simdjson::builder::string_builder builder_;
};

}  // namespace baseline
