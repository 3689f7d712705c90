#include "base/base64.hpp"

#include <absl/strings/escaping.h>

namespace weir::base64 {

std::string encode(std::string_view bytes) { return absl::Base64Escape(bytes); }

std::optional<std::string> decode(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) return std::nullopt;
  return bytes;
}

}  // namespace weir::base64
