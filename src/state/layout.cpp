#include "state/layout.hpp"

#include <limits>

#include "base/byte_order.hpp"

namespace weir::state {
namespace {

constexpr std::int64_t sign_bit = std::numeric_limits<std::int64_t>::min();
constexpr std::size_t byte_and_time = 1 + sizeof(std::int64_t);

bool is_of(KeyKind kind, std::string_view bytes) { return bytes.starts_with(static_cast<char>(kind)); }

}  // namespace

void append_address(Buffer& out, const Address& address) {
  out += static_cast<char>(address.list ? KeyKind::item : KeyKind::entry);
  if (address.list) {
    append_big_endian(out, static_cast<std::uint32_t>(address.list->size()));
    out += *address.list;
  }
  out += address.key;
}

void append_value(Buffer& out, const StoredValue& value) {
  out += static_cast<char>(value_format_version);
  append_big_endian(out, value.due);
  out += value.bytes;
}

void append_timer(Buffer& out, const Timer& timer) {
  out += static_cast<char>(KeyKind::timer);
  append_big_endian(out, timer.time ^ sign_bit);
  append_address(out, timer.address);
}

std::optional<Address> parse_address(std::string_view bytes) {
  if (is_of(KeyKind::entry, bytes)) return Address{.key = bytes.substr(1)};
  constexpr std::size_t header = 1 + sizeof(std::uint32_t);
  if (!is_of(KeyKind::item, bytes) || bytes.size() < header) return std::nullopt;
  const std::size_t list_size = load_big_endian<std::uint32_t>(&bytes[1]);
  if (list_size > bytes.size() - header) return std::nullopt;
  return Address{.list = bytes.substr(header, list_size), .key = bytes.substr(header + list_size)};
}

std::optional<StoredValue> parse_value(std::string_view bytes) {
  if (bytes.size() < byte_and_time || bytes[0] != static_cast<char>(value_format_version))
    return std::nullopt;
  return StoredValue{.due = load_big_endian<std::int64_t>(&bytes[1]), .bytes = bytes.substr(byte_and_time)};
}

std::optional<Timer> parse_timer(std::string_view bytes) {
  if (!is_of(KeyKind::timer, bytes) || bytes.size() < byte_and_time) return std::nullopt;
  const std::optional<Address> address = parse_address(bytes.substr(byte_and_time));
  if (!address) return std::nullopt;
  return Timer{.time = load_big_endian<std::int64_t>(&bytes[1]) ^ sign_bit, .address = *address};
}

}  // namespace weir::state
