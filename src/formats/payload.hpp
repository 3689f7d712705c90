#pragma once

#include <optional>
#include <string_view>

#include "base/fault.hpp"
#include "json/parser.hpp"

namespace weir::formats {

/// The bytes of one key or value. It parses them as JSON at most once, however many streams,
/// schemas and decoders ask.
class Payload {
 public:
  void reset(std::string_view bytes) {
    bytes_ = bytes;
    parsed_ = false;
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Empty if the bytes are not JSON.
  const std::optional<json::Value>& json() {
    if (!parsed_) json_ = parser_.parse(bytes_);
    parsed_ = true;
    return json_;
  }

  /// Why json() is empty.
  [[nodiscard]] Fault json_fault() const;

 private:
  std::string_view bytes_;
  json::Parser parser_;
  std::optional<json::Value> json_;
  bool parsed_ = false;
};

}  // namespace weir::formats
