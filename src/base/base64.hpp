#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "base/buffer.hpp"

namespace weir::base64 {

std::string encode(std::string_view bytes);
void append(Buffer& out, std::string_view bytes);

/// Empty when the text is not Base64. Padding may be left out, and white space is passed over.
std::optional<std::string> decode(std::string_view text);
std::optional<std::string_view> decode(std::string_view text, Arena& arena);

}  // namespace weir::base64
