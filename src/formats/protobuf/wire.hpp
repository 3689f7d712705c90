#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/byte_order.hpp"
#include "formats/common/reading.hpp"
#include "formats/common/varint.hpp"
#include "formats/protobuf/model.hpp"

/// Protobuf's bytes, as far as they can be read without a schema.
namespace weir::formats::protobuf {

enum class Wire : std::uint8_t { varint, fixed64, delimited, group, group_end, fixed32 };

constexpr Wire wire_of(Kind kind) {
  switch (kind) {
    case Kind::sfixed32:
    case Kind::fixed32:
    case Kind::float32: return Wire::fixed32;
    case Kind::sfixed64:
    case Kind::fixed64:
    case Kind::float64: return Wire::fixed64;
    case Kind::string:
    case Kind::bytes:
    case Kind::message: return Wire::delimited;
    case Kind::group: return Wire::group;
    default: return Wire::varint;
  }
}

constexpr bool is_number(Wire wire) { return wire != Wire::delimited && wire != Wire::group; }

std::string_view describe(Wire wire);

struct Tag {
  std::uint32_t number = 0;
  Wire wire = Wire::varint;
};

/// One value as it lies on the wire: a number's bits, or the size and place of bytes.
struct Raw {
  std::uint64_t bits = 0;
  const char* data = nullptr;

  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  static Raw of_text(std::string_view text) { return {.bits = text.size(), .data = text.data()}; }
  static Raw default_of(const MessageField& field) {
    return is_number(wire_of(field.kind)) ? Raw{.bits = field.default_bits} : of_text(field.default_text);
  }
  [[nodiscard]] std::string_view text() const { return {data, bits}; }
};

/// Each read gives false once it has put a fault in the trail.
class WireReader {
 public:
  WireReader(std::string_view bytes, FaultTrail& trail)
      : at_(bytes.begin()), end_(bytes.end()), trail_(trail) {}

  [[nodiscard]] bool at_end() const { return at_ == end_; }

  [[gnu::always_inline]] bool read_tag(Tag& tag) {
    const std::uint64_t bits = varint::read(at_, end_).value_or(0);
    tag = {.number = static_cast<std::uint32_t>(bits >> 3U), .wire = static_cast<Wire>(bits & 7U)};
    if (tag.number == 0 || bits > UINT32_MAX || tag.wire > Wire::fixed32) [[unlikely]]
      return fail_tag();
    return true;
  }

  /// Of a group, gives the bytes between its two tags.
  [[gnu::always_inline]] bool read_value(Tag tag, Raw& raw) {
    if (tag.wire == Wire::varint || tag.wire == Wire::delimited) {
      const std::optional<std::uint64_t> bits = varint::read(at_, end_);
      if (!bits) [[unlikely]]
        return fail_number(tag);
      raw = {.bits = *bits};
      if (tag.wire == Wire::varint) return true;
      if (*bits > left()) [[unlikely]]
        return fail_length(tag, *bits);
      raw.data = at_;
      at_ += *bits;
      return true;
    }
    if (tag.wire == Wire::fixed64) return read_fixed<std::uint64_t>(tag, raw);
    if (tag.wire == Wire::fixed32) return read_fixed<std::uint32_t>(tag, raw);
    return read_group(tag, raw);
  }

 private:
  [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(end_ - at_); }

  template <class Word>
  bool read_fixed(Tag tag, Raw& raw) {
    if (left() < sizeof(Word)) [[unlikely]]
      return fail_length(tag, sizeof(Word));
    raw = {.bits = load_little_endian<Word>(at_)};
    at_ += sizeof(Word);
    return true;
  }

  bool read_group(Tag tag, Raw& raw);
  bool fail_tag();
  bool fail_number(Tag tag);
  bool fail_length(Tag tag, std::uint64_t length);

  const char* at_;
  const char* end_;
  FaultTrail& trail_;
  std::size_t open_groups_ = 0;
};

/// At least as many as the numbers that packed bytes hold, and exactly as many if they are whole.
std::size_t count_packed(Wire wire, std::string_view bytes);

}  // namespace weir::formats::protobuf
