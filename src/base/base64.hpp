#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::base64 {

std::string encode(std::string_view bytes);

/// Empty when the text is not Base64. Padding may be left out.
std::optional<std::string> decode(std::string_view text);

}  // namespace weir::base64
