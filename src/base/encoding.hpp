#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir {

enum class Encoding : std::uint8_t { utf8, utf16le, utf16be, utf32le, utf32be };

struct DetectedEncoding {
  Encoding encoding = Encoding::utf8;
  std::size_t mark_bytes = 0;  ///< The length of the byte-order mark, if there is one.
};

/// Goes by the byte-order mark or, without one, by where the zero bytes of two ASCII characters fall.
/// What follows must bear that out, so that stray bytes at the start of UTF-8 do not spoil the rest.
/// `start` is as much of the text as is at hand: at least eight bytes, or all of a shorter one.
DetectedEncoding detect_encoding(std::string_view start);

/// Appends UTF-16 or UTF-32 `text` to `out` as UTF-8 and returns how many bytes it took. It leaves
/// a character that is cut off, unless `last`. Units that are not characters come out as bytes that
/// are not UTF-8, so that whoever reads them refuses the record instead of seeing different text.
std::size_t convert_to_utf8(Encoding encoding, std::string_view text, bool last, std::string& out);

}  // namespace weir
