#include "formats/common/payload.hpp"

#include <fmt/format.h>

#include "base/encoding.hpp"

namespace weir::formats {
namespace {

/// What bytes that are not JSON may be instead.
std::string_view likely_cause(std::string_view bytes) {
  if (detect_encoding(bytes).encoding != Encoding::utf8) return "; it looks like UTF-16 or UTF-32, not UTF-8";
  if (bytes.size() > 5 && bytes.front() == '\0')
    return "; it looks like a Schema Registry frame, which the JSON_SR format reads";
  if (bytes.starts_with("\x1F\x8B")) return "; it looks like gzip";
  return "";
}

}  // namespace

Fault Payload::json_fault() const {
  const json::SyntaxError error = parser_.error();
  return {.stage = FaultStage::decode,
          .message = fmt::format("invalid JSON at byte {}: {}{}", error.offset, error.message,
                                 likely_cause(bytes_))};
}

}  // namespace weir::formats
