#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "types/decimal.hpp"

/// Decimals and UUIDs as binary formats hold them.
namespace weir::formats {

/// From its digits as an integer in big-endian two's complement. Empty if there are no bytes, or
/// too many digits.
std::optional<Decimal> decimal_from_bytes(std::string_view bytes, int scale);

/// Replaces `bytes` with that integer, in as few bytes as hold it.
void decimal_to_bytes(const Decimal& number, std::string& bytes);

using Uuid = std::array<char, 16>;

/// Sixteen bytes as `123e4567-e89b-12d3-a456-426614174000`.
std::string_view uuid_to_text(std::string_view bytes, Arena& arena);

/// Reads that form, in either letter case.
std::optional<Uuid> parse_uuid(std::string_view text);

}  // namespace weir::formats
