#include "formats/protobuf/wire.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::formats::protobuf {

std::string_view describe(Wire wire) {
  constexpr auto names = std::to_array<std::string_view>(
      {"a varint", "8 fixed bytes", "bytes with a length", "a group", "the end of a group", "4 fixed bytes"});
  return names[static_cast<std::size_t>(wire)];
}

bool WireReader::read_group(Tag tag, Raw& raw) {
  if (tag.wire == Wire::group_end) {
    return trail_.fail(FaultStage::decode,
                       fmt::format("not valid Protobuf: group {} ends but never began", tag.number));
  }
  if (++open_groups_ > limits::binary_depth) {
    return trail_.fail(FaultStage::decode,
                       fmt::format("groups are nested deeper than the limit of {}", limits::binary_depth));
  }
  const char* start = at_;
  while (!at_end()) {
    const char* before = at_;
    Tag inner;
    if (!read_tag(inner)) return false;
    if (inner.wire == Wire::group_end && inner.number == tag.number) {
      --open_groups_;
      raw = Raw::of_text(std::string_view(start, before));
      return true;
    }
    if (!read_value(inner, raw)) return false;
  }
  return trail_.fail(FaultStage::decode, fmt::format("not valid Protobuf: group {} never ends", tag.number));
}

bool WireReader::fail_tag() {
  return trail_.fail(FaultStage::decode, "not valid Protobuf: a field has no valid number and wire type");
}

bool WireReader::fail_number(Tag tag) {
  return trail_.fail(
      FaultStage::decode,
      fmt::format("not valid Protobuf: a varint in field {} is cut short or too long", tag.number));
}

bool WireReader::fail_length(Tag tag, std::uint64_t length) {
  return trail_.fail(FaultStage::decode,
                     fmt::format("not valid Protobuf: field {} is cut short: it needs {} and has {}",
                                 tag.number, count_of(length, "byte"), with_commas(left())));
}

std::size_t count_packed(Wire wire, std::string_view bytes) {
  if (wire == Wire::fixed32) return bytes.size() / sizeof(std::uint32_t);
  if (wire == Wire::fixed64) return bytes.size() / sizeof(std::uint64_t);
  const auto ends_number = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(bytes, ends_number));
}

}  // namespace weir::formats::protobuf
