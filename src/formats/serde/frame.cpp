#include "formats/serde/frame.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/buffer.hpp"
#include "base/byte_order.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/common/varint.hpp"
#include "formats/registry/registry.hpp"

namespace weir::formats {
namespace {

constexpr char id_mark = 0;
constexpr char guid_mark = 1;
constexpr std::size_t id_frame_bytes = 5;
constexpr std::size_t guid_frame_bytes = 17;

/// Refuses a padded number, so that junk cannot name one message in endless ways.
std::optional<std::int32_t> read_index(const char*& at, const char* end) {
  const char* start = at;
  const std::optional<std::uint64_t> zigzag = varint::read(at, end);
  if (!zigzag || (at - start > 1 && at[-1] == 0)) return std::nullopt;
  const std::int64_t number = varint::from_zigzag(*zigzag);
  if (number < 0 || !std::in_range<std::int32_t>(number)) return std::nullopt;
  return static_cast<std::int32_t>(number);
}

bool read_path(const char*& at, const char* end, std::vector<std::int32_t>& path) {
  const std::optional<std::int32_t> count = read_index(at, end);
  if (!count || std::cmp_greater(*count, limits::binary_depth)) return false;
  if (*count == 0) path.push_back(0);
  for (std::int32_t i = 0; i < *count; ++i) {
    const std::optional<std::int32_t> index = read_index(at, end);
    if (!index) return false;
    path.push_back(*index);
  }
  return true;
}

std::string likely_cause(std::string_view bytes, Format format) {
  if (looks_like_json(bytes)) return "it looks like JSON, which the JSON format reads";
  if (format == Format::json_sr) return "for JSON without a frame, the format is JSON";
  return fmt::format("for data without a frame, the format is {}_NOSR", name_of(format));
}

}  // namespace

Verdict Frame::read(const Payload& payload, Format format) {
  const Bytes header = payload.schema_header();
  const std::string_view source = header.value_or(payload.bytes());
  const std::string_view place = header ? "the schema id header" : "the data";
  if (!source.empty() && source.front() != id_mark && source.front() != guid_mark) {
    return Fault{.message = fmt::format("{} needs a Schema Registry frame, whose first byte is 0 or 1, but "
                                        "{} starts with byte 0x{:02X}{}",
                                        name_of(format), place, static_cast<unsigned char>(source.front()),
                                        header ? "" : "; " + likely_cause(source, format))};
  }
  const bool has_guid = source.starts_with(guid_mark);
  const std::size_t size = has_guid ? guid_frame_bytes : id_frame_bytes;
  if (source.size() < size) {
    return Fault{.message =
                     fmt::format("{} is too short for {}: it has {}, and a Schema Registry frame has {}",
                                 place, name_of(format), count_of(source.size(), "byte"), size)};
  }
  id = has_guid ? 0 : load_big_endian<std::int32_t>(&source[1]);
  guid = source.substr(1, has_guid ? size - 1 : 0);
  path.clear();
  const char* at = source.begin() + size;
  if (format == Format::protobuf && !read_path(at, source.end(), path)) {
    return Fault{.message = fmt::format("in {}, the Protobuf message indexes after schema {} are cut short, "
                                        "malformed or more than the limit of {}",
                                        place, name(), limits::binary_depth)};
  }
  bytes = std::string_view(source.begin(), at);
  return std::nullopt;
}

std::string Frame::name() const { return guid.empty() ? std::to_string(id) : registry::format_guid(guid); }

std::string write_frame(std::int32_t id, std::span<const std::int32_t> path) {
  Buffer frame;
  frame += id_mark;
  append_big_endian(frame, id);
  if (path.size() == 1 && path.front() == 0) {
    frame += '\0';
  } else if (!path.empty()) {
    varint::append(frame, varint::to_zigzag(std::ssize(path)));
    for (const std::int32_t index : path) varint::append(frame, varint::to_zigzag(index));
  }
  return std::string(frame.view());
}

bool looks_like_json(std::string_view bytes) {
  if (bytes.starts_with(utf8::byte_order_mark)) bytes.remove_prefix(utf8::byte_order_mark.size());
  const std::string_view text = trim(bytes);
  return (text.starts_with('{') && text.ends_with('}')) || (text.starts_with('[') && text.ends_with(']'));
}

// Ids are small, so their first byte is 0 as well.
bool looks_framed(std::string_view bytes) {
  return bytes.size() >= id_frame_bytes && bytes[0] == id_mark && bytes[1] == 0;
}

}  // namespace weir::formats
