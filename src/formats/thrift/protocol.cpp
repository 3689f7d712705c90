#include "formats/thrift/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/text.hpp"

namespace weir::formats::thrift {
namespace {

constexpr unsigned compact_true = 1;
constexpr unsigned compact_false = 2;
/// In place of a count of elements that needs more than four bits.
constexpr unsigned long_count = 15;

/// By the compact protocol's numbers.
constexpr std::array compact_wires = {Wire::stop,  Wire::boolean, Wire::boolean,   Wire::int8,   Wire::int16,
                                      Wire::int32, Wire::int64,   Wire::real,      Wire::string, Wire::list,
                                      Wire::set,   Wire::map,     Wire::structure, Wire::uuid};

/// A bit for each of the binary protocol's numbers.
constexpr unsigned binary_wires = [] {
  unsigned bits = 0;
  for (const Wire wire : compact_wires) bits |= 1U << static_cast<unsigned>(wire);
  return bits;
}();

unsigned compact_code(Wire wire) {
  constexpr auto codes = [] {
    std::array<unsigned, static_cast<std::size_t>(Wire::uuid) + 1> table{};
    for (unsigned code = 0; code < compact_wires.size(); ++code) {
      if (code != compact_false) table[static_cast<std::size_t>(compact_wires[code])] = code;
    }
    return table;
  }();
  return codes[static_cast<std::size_t>(wire)];
}

char nibbles(std::size_t high, unsigned low) { return static_cast<char>((high << 4U) | low); }

}  // namespace

bool Input::boolean(bool& value) {
  if (header_boolean_) {
    value = *std::exchange(header_boolean_, std::nullopt);
    return true;
  }
  std::uint8_t byte = 0;
  if (!little_endian(byte)) return false;
  value = byte == 1;
  // Compact writers differ on whether false is 0 or 2.
  return byte <= (is_compact_ ? compact_false : 1U) ||
         fail_malformed(fmt::format("a bool is the byte {}", byte));
}

bool Input::field_header(FieldHeader& header) {
  std::uint8_t byte = 0;
  if (!little_endian(byte)) return false;
  if (byte == 0) {
    header.wire = Wire::stop;
    return true;
  }
  if (!is_compact_) return to_wire(byte, header.wire) && narrow<std::int16_t>(header.id);

  const unsigned code = byte & 0xFU;
  if (!to_wire(code, header.wire)) return false;
  if (header.wire == Wire::boolean) header_boolean_ = code == compact_true;
  const unsigned step = byte >> 4U;
  header.id += step;
  return step != 0 || narrow<std::int16_t>(header.id);
}

bool Input::to_wire(unsigned code, Wire& wire) {
  const bool is_known =
      is_compact_ ? code < compact_wires.size() : code < 32 && ((binary_wires >> code) & 1U) != 0;
  if (!is_known || code == 0) return fail_malformed(fmt::format("Thrift has no type number {}", code));
  wire = is_compact_ ? compact_wires[code] : static_cast<Wire>(code);
  return true;
}

bool Input::compact_header(Wire wire, std::int64_t& count, unsigned& key, unsigned& item) {
  if (wire == Wire::map && !size(count)) return false;
  if (wire == Wire::map && count == 0) return true;
  std::uint8_t byte = 0;
  if (!little_endian(byte)) return false;
  key = byte >> 4U;
  item = byte & 0xFU;
  if (wire == Wire::map) return true;
  count = key;
  return count != long_count || size(count);
}

bool Input::container_header(Wire wire, Container& header) {
  std::int64_t count = 0;
  unsigned key = 0;
  unsigned item = 0;
  if (is_compact_) {
    if (!compact_header(wire, count, key, item)) return false;
  } else {
    std::uint8_t first = 0;
    std::uint8_t second = 0;
    if ((wire == Wire::map && !little_endian(first)) || !little_endian(second) || !size(count)) return false;
    key = first;
    item = second;
  }
  header.count = static_cast<std::size_t>(count);
  return count == 0 ||
         (can_hold(count) && (wire != Wire::map || to_wire(key, header.key)) && to_wire(item, header.item));
}

bool Input::container(const Node& node, Container& header) {
  if (!container_header(node.wire, header)) return false;
  return header.count == 0 ||
         ((node.key == nullptr || expect(*node.key, header.key)) && expect(*node.item, header.item));
}

bool Input::check(const Node& node) {
  if (!node.is(Kind::structure) && node.item == nullptr) return skip(node.wire);
  if (!descend()) return false;
  const auto check_field = [&](std::size_t position) { return check(*node.fields[position].type); };
  if (!(node.item != nullptr ? check_items(node)
                             : fields(node, check_field, [](SeenFields) { return true; })))
    return false;
  ascend();
  return true;
}

bool Input::check_items(const Node& node) {
  Container header;
  if (!container(node, header)) return false;
  for (std::size_t i = 0; i < header.count; ++i) {
    if ((node.key != nullptr && !check(*node.key)) || !check(*node.item))
      return fail_within(std::to_string(i));
  }
  return true;
}

bool Input::check_fields(const Node& node, SeenFields seen, std::size_t count) {
  for (const std::size_t position : node.required) {
    if (!seen.has(position))
      return fail_malformed(
          fmt::format("the required field {} is missing", quote(node.fields[position].name)));
  }
  return !node.is_union || count <= 1 ||
         fail_malformed(fmt::format("the {} holds {} values", node.describe(), count));
}

std::span<std::uint64_t> Input::many_words(const Node& node) {
  const std::size_t words = (node.fields.size() / 64) + 1;
  return spend(words) ? arena().array<std::uint64_t>(words) : std::span<std::uint64_t>();
}

std::size_t Input::position_of(const Node& node, std::int64_t id) {
  const auto found =
      std::in_range<std::int16_t>(id) ? node.by_id.find(static_cast<std::int16_t>(id)) : node.by_id.end();
  return found == node.by_id.end() ? node.fields.size() : found->second;
}

bool Input::skip(Wire wire) {
  bool flag = false;
  std::int64_t number = 0;
  std::string_view text;
  switch (wire) {
    case Wire::boolean: return boolean(flag);
    case Wire::real: return take(sizeof(double), text);
    case Wire::string: return bytes(text);
    case Wire::uuid: return uuid(text);
    case Wire::structure:
    case Wire::map:
    case Wire::set:
    case Wire::list: break;
    default: return integer(wire, number);
  }
  if (!descend() || !(wire == Wire::structure ? skip_fields() : skip_items(wire))) return false;
  ascend();
  return true;
}

bool Input::skip_fields() {
  for (FieldHeader header; field_header(header);) {
    if (header.wire == Wire::stop) return true;
    if (!skip(header.wire)) return false;
  }
  return false;
}

bool Input::skip_items(Wire wire) {
  Container header;
  if (!container_header(wire, header)) return false;
  for (std::size_t i = 0; i < header.count; ++i) {
    if ((wire == Wire::map && !skip(header.key)) || !skip(header.item)) return false;
  }
  return true;
}

bool Input::fail_wire(const Node& node, Wire found) {
  return fail_malformed(
      fmt::format("the IDL has {} here, but the data has {}", node.describe(), name_of(found)));
}

void Output::field_header(const Member& field, std::int16_t& previous) {
  const Wire wire = field.type->wire;
  if (!is_compact_) {
    out += static_cast<char>(wire);
    append_big_endian(out, field.id);
    return;
  }
  if (wire == Wire::boolean) boolean_header_ = out.view().size();
  const int step = field.id - std::exchange(previous, field.id);
  const bool is_short = step > 0 && step <= 15;
  out += nibbles(is_short ? step : 0, compact_code(wire));
  if (!is_short) zigzag(field.id);
}

void Output::container(const Node& node, std::size_t count) {
  if (!is_compact_) {
    if (node.key != nullptr) out += static_cast<char>(node.key->wire);
    out += static_cast<char>(node.item->wire);
    size(count);
  } else if (node.key != nullptr) {
    size(count);
    if (count > 0) out += nibbles(compact_code(node.key->wire), compact_code(node.item->wire));
  } else {
    out += nibbles(std::min<std::size_t>(count, long_count), compact_code(node.item->wire));
    if (count >= long_count) size(count);
  }
}

void Output::boolean(bool value) {
  if (!is_compact_) {
    out += value ? '\1' : '\0';
  } else if (!boolean_header_) {
    out += static_cast<char>(value ? compact_true : compact_false);
  } else {
    char& header = *(out.room(0) - (out.view().size() - *std::exchange(boolean_header_, std::nullopt)));
    header = nibbles(static_cast<unsigned char>(header) >> 4U, value ? compact_true : compact_false);
  }
}

void Output::integer(Wire wire, std::int64_t number) {
  if (wire == Wire::int8) {
    out += static_cast<char>(number);
  } else if (is_compact_) {
    zigzag(number);
  } else if (wire == Wire::int16) {
    append_big_endian(out, static_cast<std::int16_t>(number));
  } else if (wire == Wire::int32) {
    append_big_endian(out, static_cast<std::int32_t>(number));
  } else {
    append_big_endian(out, number);
  }
}

void Output::real(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  append_little_endian(out, is_compact_ ? bits : std::byteswap(bits));
}

void Output::bytes(std::string_view value) {
  size(value.size());
  out += value;
}

void Output::size(std::size_t count) {
  if (is_compact_) {
    varint::append(out, count);
  } else {
    append_big_endian(out, static_cast<std::uint32_t>(count));
  }
}

void Output::constant(const Node& node, const Constant& value) {
  switch (node.wire) {
    case Wire::boolean: boolean(value.integer != 0); break;
    case Wire::real: real(value.real); break;
    case Wire::string: bytes(value.bytes); break;
    case Wire::uuid: out += value.bytes; break;
    case Wire::structure: {
      std::int16_t previous = 0;
      for (const Constant& item : value.items) {
        field_header(node.fields[item.position], previous);
        constant(*node.fields[item.position].type, item);
      }
      end_fields();
      break;
    }
    case Wire::map:
    case Wire::set:
    case Wire::list:
      container(node, value.items.size() / (node.key != nullptr ? 2 : 1));
      for (std::size_t i = 0; i < value.items.size(); ++i) {
        constant(node.key != nullptr && i % 2 == 0 ? *node.key : *node.item, value.items[i]);
      }
      break;
    default: integer(node.wire, value.integer);
  }
}

}  // namespace weir::formats::thrift
