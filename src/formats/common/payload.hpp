#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "base/fault.hpp"
#include "base/record.hpp"
#include "json/parser.hpp"

namespace weir::formats {

/// Where a writer may put a schema's id instead of in front of the bytes.
inline constexpr std::string_view key_schema_header = "__key_schema_id";
inline constexpr std::string_view value_schema_header = "__value_schema_id";

/// The bytes of one key or value. It parses them as JSON at most once, however many streams,
/// schemas and decoders ask.
class Payload {
 public:
  /// `schema_header` is the record's last `__key_schema_id` or `__value_schema_id` header, if any.
  void reset(std::string_view bytes, Bytes schema_header = std::nullopt) {
    bytes_ = bytes;
    schema_header_ = schema_header;
    parsed_ = false;
    body_offset_ = 0;
  }

  /// The bytes after a frame, as a payload that all who ask share.
  Payload& after(std::size_t frame_bytes) {
    if (frame_bytes == 0) return *this;
    if (!body_) body_ = std::make_unique<Payload>();
    if (body_offset_ != frame_bytes) body_->reset(bytes_.substr(frame_bytes));
    body_offset_ = frame_bytes;
    return *body_;
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] Bytes schema_header() const { return schema_header_; }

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
  Bytes schema_header_;
  json::Parser parser_;
  std::optional<json::Value> json_;
  bool parsed_ = false;
  std::unique_ptr<Payload> body_;
  std::size_t body_offset_ = 0;
};

}  // namespace weir::formats
