#include "base/encoding.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir {
namespace {

using namespace std::string_view_literals;

struct Signature {
  Encoding encoding;
  std::string_view mark;
  std::string_view zeros;  // '0' where two ASCII characters have a zero byte
};

// UTF-32LE's mark begins with UTF-16LE's, so it comes first.
constexpr std::array<Signature, 4> signatures = {{
    {.encoding = Encoding::utf32le, .mark = "\xFF\xFE\0\0"sv, .zeros = "x000x000"},
    {.encoding = Encoding::utf32be, .mark = "\0\0\xFE\xFF"sv, .zeros = "000x000x"},
    {.encoding = Encoding::utf16le, .mark = "\xFF\xFE", .zeros = "x0x0"},
    {.encoding = Encoding::utf16be, .mark = "\xFE\xFF", .zeros = "0x0x"},
}};

constexpr char never_utf8 = '\xFF';

char32_t read_unit(std::string_view bytes, bool big_endian) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    unit = (unit << 8U) | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return unit;
}

std::size_t width_of(Encoding encoding) {
  return encoding == Encoding::utf16le || encoding == Encoding::utf16be ? 2 : 4;
}
bool is_big_endian(Encoding encoding) {
  return encoding == Encoding::utf16be || encoding == Encoding::utf32be;
}

/// The share of the first characters that are ASCII text, if `text` is in that encoding.
double ascii_share(Encoding encoding, std::string_view text) {
  constexpr std::size_t sample_units = 2048;
  const std::size_t width = width_of(encoding);
  const std::size_t units = std::min(text.size() / width, sample_units);
  std::size_t ascii = 0;
  for (std::size_t i = 0; i < units; ++i) {
    const char32_t unit = read_unit(text.substr(i * width, width), is_big_endian(encoding));
    if (unit < 0x7F && (unit >= ' ' || is_space(static_cast<char>(unit)))) ++ascii;
  }
  return units == 0 ? 1 : static_cast<double>(ascii) / static_cast<double>(units);
}

}  // namespace

DetectedEncoding detect_encoding(std::string_view start) {
  if (start.starts_with(utf8::byte_order_mark)) return {.mark_bytes = utf8::byte_order_mark.size()};
  std::string zeros;
  for (const char byte : start.substr(0, 8)) zeros += byte == '\0' ? '0' : 'x';
  for (const Signature& known : signatures) {
    if (start.starts_with(known.mark) && ascii_share(known.encoding, start.substr(known.mark.size())) > 0) {
      return {.encoding = known.encoding, .mark_bytes = known.mark.size()};
    }
    if (zeros.starts_with(known.zeros) && ascii_share(known.encoding, start) > 0.5)
      return {.encoding = known.encoding};
  }
  return {};
}

std::size_t convert_to_utf8(Encoding encoding, std::string_view text, bool last, std::string& out) {
  const bool big_endian = is_big_endian(encoding);
  const std::size_t width = width_of(encoding);
  std::size_t at = 0;
  while (text.size() - at >= width) {
    char32_t code_point = read_unit(text.substr(at, width), big_endian);
    if (width == 2 && utf8::is_high_surrogate(code_point)) {
      const bool whole = text.size() - at >= 4;
      if (!whole && !last) break;
      const char32_t low = whole ? read_unit(text.substr(at + 2, 2), big_endian) : 0;
      if (utf8::is_low_surrogate(low)) {
        code_point = utf8::join_surrogates(code_point, low);
        at += 2;
      }
    }
    at += width;
    if (code_point > 0x10FFFF) {
      out += never_utf8;
    } else {
      utf8::append(out, code_point);  // a lone surrogate's three bytes are not UTF-8 either
    }
  }
  if (!last || at == text.size()) return at;
  out += never_utf8;
  return text.size();
}

}  // namespace weir
