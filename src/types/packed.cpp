#include "types/packed.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <string>

#include "base/byte_order.hpp"
#include "base/short_bytes.hpp"
#include "types/decimal.hpp"

namespace weir::packed {
namespace {

// The first byte of an integer: `zero` less the count of its bytes if it is negative, `small` plus the
// number itself, or `large` plus the count of its bytes. Every value but NULL begins with an integer.
constexpr std::uint8_t null_head = 0;
constexpr std::uint8_t zero = 16;
constexpr std::uint8_t small = 32;
constexpr std::int64_t small_count = 192;
constexpr std::uint8_t large = small + small_count;
constexpr int integer_bytes = 8;

// In a key, text ends with a zero byte. Zeros and ones in it follow an escape, each raised by one.
constexpr char escape = 1;

int bytes_of(std::uint64_t magnitude) { return (std::bit_width(magnitude) + 7) / 8; }

/// Negative doubles sort the wrong way round by their bits. Doing this twice gives the bits back.
std::int64_t flip_negative(std::int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

void put_terminated_text(Buffer& out, std::string_view text) {
  char* at = out.room((2 * text.size()) + 2);
  *at++ = static_cast<char>(small);
  for (const char byte : text) {
    const bool needs_escape = static_cast<unsigned char>(byte) <= escape;
    if (needs_escape) *at++ = escape;
    *at++ = needs_escape ? static_cast<char>(byte + 1) : byte;
  }
  *at++ = 0;
  out.end_at(at);
}

/// Every NaN is written as one, so that they are one key.
std::int64_t integer_of(double number) {
  constexpr std::int64_t nan_bits = 0x7FF8'0000'0000'0000;
  return std::isnan(number) ? nan_bits : flip_negative(std::bit_cast<std::int64_t>(number));
}

Value double_of(std::int64_t number) {
  return Value::of_double(std::bit_cast<double>(flip_negative(number)));
}

void put_decimal(Buffer& out, const Decimal& number, const Type& type) {
  thread_local std::string digits;
  digits.clear();
  number.fitted(type.precision(), type.scale(), Rounding::refuse).value_or(number).append_to(digits);
  put_text(out, digits);
}

/// An array has one part and a map two, which their items take in turn.
const Type& item_type(std::span<const Field> parts, std::size_t position) {
  return parts[position < parts.size() ? position : position & (parts.size() - 1)].type;
}

bool is_integer(const Type& type) { return type.is(TypeKind::bigint) || type.is(TypeKind::integer); }

[[gnu::noinline]] void write_other(Buffer& out, Value value, const Type& type, bool is_key);

[[gnu::always_inline]] inline void write(Buffer& out, Value value, const Type& type, bool is_key) {
  if (value.is_null()) {
    out += static_cast<char>(null_head);
  } else if (is_integer(type)) {
    put_integer(out, value.as_integer());
  } else {
    write_other(out, value, type, is_key);
  }
}

void write_other(Buffer& out, Value value, const Type& type, bool is_key) {
  switch (type.kind()) {
    case TypeKind::double_precision: put_integer(out, integer_of(value.as_double())); return;
    case TypeKind::decimal: put_decimal(out, value.as_decimal(), type); return;
    case TypeKind::string:
    case TypeKind::bytes: (is_key ? put_terminated_text : put_text)(out, value.as_text()); return;
    case TypeKind::array:
    case TypeKind::map:
    case TypeKind::structure: {
      const std::span<const Value> items = value.as_items();
      put_integer(out, std::ssize(items));
      const std::span<const Field> parts = type.fields();
      for (std::size_t i = 0; i < items.size(); ++i) write(out, items[i], item_type(parts, i), is_key);
      return;
    }
    default: put_integer(out, value.as_integer());
  }
}

/// Writes up to nine bytes, and gives the end of the number among them.
char* write_integer(char* at, std::int64_t number) {
  if (number >= 0 && number < small_count) {
    *at = static_cast<char>(small + number);
    return at + 1;
  }
  const auto bits = static_cast<std::uint64_t>(number);
  const int count = number < 0 ? bytes_of(~bits | 1U) : bytes_of(bits);
  *at = static_cast<char>(number < 0 ? zero - count : large + count);
  const std::uint64_t leading = std::byteswap(bits << (8 * (integer_bytes - count)));
  std::memcpy(at + 1, &leading, sizeof leading);
  return at + 1 + count;
}

}  // namespace

[[gnu::flatten]] void put_integer(Buffer& out, std::int64_t number) {
  out.end_at(write_integer(out.room(1 + integer_bytes), number));
}

void put_text(Buffer& out, std::string_view text) {
  out.end_at(copy_bytes(text, write_integer(out.room(1 + integer_bytes + text.size()), std::ssize(text))));
}

void put(Buffer& out, Value value, const Type& type) { write(out, value, type, /*is_key=*/false); }

[[gnu::flatten]] void put(Buffer& out, std::span<const Value> values, std::span<const Field> columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) write(out, values[i], columns[i].type, /*is_key=*/false);
}

[[gnu::flatten]] void put_key(Buffer& out, std::span<const Value> values, std::span<const Field> columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) write(out, values[i], columns[i].type, /*is_key=*/true);
}

Value Reader::fail() {
  is_sound_ = false;
  rest_ = {};
  return {};
}

std::string_view Reader::take(std::size_t count) {
  if (count > rest_.size()) {
    fail();
    return "";
  }
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint8_t Reader::byte() {
  if (rest_.empty()) {
    is_sound_ = false;
    return 0;
  }
  const auto first = static_cast<std::uint8_t>(rest_.front());
  rest_.remove_prefix(1);
  return first;
}

std::int64_t Reader::integer_after(std::uint8_t head) {
  if (head >= small && head < large) return head - small;
  const bool is_negative = head < small;
  const int count = is_negative ? zero - head : head - large;
  if (count < 1 || count > integer_bytes) {
    fail();
    return 0;
  }
  std::uint64_t bits = is_negative ? UINT64_MAX : 0;
  if (!is_negative && rest_.size() >= integer_bytes) {
    bits = load_big_endian<std::uint64_t>(rest_.begin()) >> (8 * (integer_bytes - count));
    rest_.remove_prefix(count);
  } else {
    for (const char part : take(count)) bits = (bits << 8U) | static_cast<unsigned char>(part);
  }
  return static_cast<std::int64_t>(bits);
}

[[gnu::flatten]] std::int64_t Reader::integer() { return integer_after(byte()); }

std::string_view Reader::text() { return take(integer()); }

std::string_view Reader::terminated_text(Arena& arena) {
  const std::string_view written = take(rest_.find('\0'));
  take(1);
  if (!written.contains(escape)) return written;
  const std::span<char> room = arena.bytes(written.size());
  std::size_t size = 0;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const bool is_escaped = written[i] == escape && i + 1 < written.size();
    room[size++] = is_escaped ? static_cast<char>(written[++i] - 1) : written[i];
  }
  return {room.data(), size};
}

/// Whether a nested value can have so many items. Each takes a byte at least.
bool Reader::can_hold(const Type& type, std::int64_t count) {
  const auto size = static_cast<std::size_t>(count);
  const std::size_t parts = type.fields().size();
  const bool fits = type.is(TypeKind::structure) ? size == parts : size % parts == 0;
  if (!fits || size > rest_.size()) fail();
  return is_sound_;
}

Value Reader::read_items(const Type& type, std::int64_t count, Arena& arena, bool is_key) {
  if (!can_hold(type, count)) return {};
  const std::span<Value> items = arena.array<Value>(count);
  const std::span<const Field> parts = type.fields();
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = read(item_type(parts, i), arena, is_key);
  return is_sound_ ? Value::of_items(items) : Value();
}

std::string_view Reader::skip(const Type& type) {
  const std::string_view start = rest_;
  const std::uint8_t head = byte();
  const std::int64_t number = head == null_head ? 0 : integer_after(head);
  switch (head == null_head ? TypeKind::null : type.kind()) {
    case TypeKind::decimal:
    case TypeKind::string:
    case TypeKind::bytes: take(number); break;
    case TypeKind::array:
    case TypeKind::map:
    case TypeKind::structure:
      if (!can_hold(type, number)) break;
      for (std::int64_t i = 0; i < number; ++i) skip(item_type(type.fields(), i));
      break;
    default: break;
  }
  return is_sound_ ? start.substr(0, start.size() - rest_.size()) : "";
}

Value Reader::read(const Type& type, Arena& arena, bool is_key) {
  const std::uint8_t head = byte();
  if (head == null_head) return {};
  const std::int64_t number = integer_after(head);
  if (!is_sound_) return {};
  if (is_integer(type)) return Value::of_integer(number);
  switch (type.kind()) {
    case TypeKind::double_precision: return double_of(number);
    case TypeKind::decimal: {
      const std::optional<Decimal> decimal = Decimal::parse(take(number));
      return decimal ? decimal->stored_in(arena) : fail();
    }
    case TypeKind::string:
    case TypeKind::bytes: {
      const std::string_view text = is_key ? terminated_text(arena) : take(number);
      return is_sound_ ? Value::of_text(text) : Value();
    }
    case TypeKind::array:
    case TypeKind::map:
    case TypeKind::structure: return read_items(type, number, arena, is_key);
    default: return Value::of_integer(number);
  }
}

void Reader::values(std::span<const Field> columns, std::span<Value> out, Arena& arena) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_number = is_integer(columns[i].type) && !rest_.starts_with(static_cast<char>(null_head));
    out[i] = is_number ? Value::of_integer(integer()) : read(columns[i].type, arena, /*is_key=*/false);
    if (!is_sound_) out[i] = Value();
  }
}

void Reader::key(std::span<const Field> columns, std::span<Value> out, Arena& arena) {
  for (std::size_t i = 0; i < columns.size(); ++i) out[i] = read(columns[i].type, arena, /*is_key=*/true);
}

std::optional<Numbers> Numbers::of(const Type& type) {
  Numbers numbers;
  numbers.is_struct_ = type.is(TypeKind::structure);
  numbers.count_ = numbers.is_struct_ ? type.fields().size() : 1;
  if (numbers.count_ > most) return std::nullopt;
  for (std::size_t i = 0; i < numbers.count_; ++i) {
    const Type& part = numbers.is_struct_ ? type.fields()[i].type : type;
    numbers.is_double_[i] = part.is(TypeKind::double_precision);
    const bool is_whole = is_integer(part) || part.is(TypeKind::boolean) || part.is(TypeKind::date) ||
                          part.is(TypeKind::timestamp);
    if (!is_whole && !numbers.is_double_[i]) return std::nullopt;
  }
  return numbers;
}

[[gnu::flatten]] void Numbers::put(Buffer& out, Value value) const {
  char* at = out.room((1 + most) * (1 + integer_bytes));
  std::span<const Value> parts(&value, 1);
  if (is_struct_ && !value.is_null()) {
    parts = value.as_items();
    *at++ = static_cast<char>(small + count_);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].is_null()) [[unlikely]] {
      *at++ = static_cast<char>(null_head);
    } else {
      at = write_integer(at, is_double_[i] ? integer_of(parts[i].as_double()) : parts[i].as_integer());
    }
  }
  out.end_at(at);
}

[[gnu::flatten]] Value Numbers::read(std::string_view bytes, std::span<Value, most> room) const {
  Reader reader(bytes);
  if (is_struct_ && reader.byte() != small + count_) return {};
  const std::span<Value> parts = room.first(count_);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::int64_t number = reader.integer();
    parts[i] = is_double_[i] ? double_of(number) : Value::of_integer(number);
  }
  if (!reader.is_sound()) return {};
  return is_struct_ ? Value::of_items(parts) : parts.front();
}

}  // namespace weir::packed
