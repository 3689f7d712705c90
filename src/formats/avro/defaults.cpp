#include "formats/avro/defaults.hpp"

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/byte_order.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/common/varint.hpp"
#include "types/number_text.hpp"

namespace weir::formats::avro {
namespace {

/// JSON has no NaN or infinity, so those are strings.
std::optional<double> as_double(json::Value value) {
  if (value.is(json::Kind::number)) return value.to_double();
  return value.is(json::Kind::string) ? parse_double(value.text()) : std::nullopt;
}

}  // namespace

void Defaults::encode_all() {
  for (const auto& [member, value] : given_) {
    out_.clear();
    member->has_wrong_default = !write(*member->type, value, 0);
    if (!member->has_wrong_default) member->default_bytes = out_.view();
  }
}

bool Defaults::write(const Node& type, json::Value value, std::size_t depth) {
  // A record's default takes the defaults of the fields that it omits, so a short one can stand for much.
  constexpr std::size_t cost_of_a_value = 16;
  spend(cost_of_a_value + value.size());
  if (depth > limits::binary_depth) return false;
  switch (type.kind) {
    case Kind::null: return value.is(json::Kind::null);
    case Kind::boolean: return write_boolean(value);
    case Kind::int32:
    case Kind::int64: return write_integer(type, value);
    case Kind::float32:
    case Kind::float64: return write_real(type, value);
    case Kind::array:
    case Kind::map: return write_items(type, value, depth + 1);
    case Kind::record: return write_record(type, value, depth + 1);
    case Kind::choice: return write_union(type, value, depth);
    default: return value.is(json::Kind::string) && write_string(type, value.text());
  }
}

bool Defaults::write_boolean(json::Value value) {
  if (!value.is(json::Kind::boolean)) return false;
  out_ += value.boolean() ? '\1' : '\0';
  return true;
}

bool Defaults::write_integer(const Node& type, json::Value value) {
  const std::optional<std::int64_t> number = value.to_int64();
  if (!number || (type.is(Kind::int32) && !std::in_range<std::int32_t>(*number))) return false;
  write_number(*number);
  return true;
}

bool Defaults::write_real(const Node& type, json::Value value) {
  const std::optional<double> number = as_double(value);
  if (!number) return false;
  if (type.is(Kind::float64)) {
    append_little_endian(out_, std::bit_cast<std::uint64_t>(*number));
  } else {
    append_little_endian(out_, std::bit_cast<std::uint32_t>(static_cast<float>(*number)));
  }
  return true;
}

bool Defaults::write_string(const Node& type, std::string_view text) {
  if (type.is(Kind::string)) {
    write_text(text);
    return true;
  }
  if (!type.is(Kind::enumeration)) return write_bytes(type, text);
  const std::optional<std::size_t> position = type.position_of(text);
  if (position) write_number(static_cast<std::int64_t>(*position));
  return position.has_value();
}

/// Each character stands for one byte.
bool Defaults::write_bytes(const Node& type, std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const utf8::Decoded next = utf8::decode(text);
    if (next.code_point > 0xFF) return false;
    bytes += static_cast<char>(next.code_point);
    text.remove_prefix(next.size);
  }
  if (type.is(Kind::bytes)) write_number(std::ssize(bytes));
  out_ += bytes;
  return type.is(Kind::bytes) || std::ssize(bytes) == type.size;
}

bool Defaults::write_items(const Node& type, json::Value value, std::size_t depth) {
  if (!value.is(type.is(Kind::array) ? json::Kind::array : json::Kind::object)) return false;
  if (value.size() > 0) write_number(static_cast<std::int64_t>(value.size()));
  if (type.is(Kind::array)) {
    for (const json::Value element : value.elements()) {
      if (!write(*type.item, element, depth)) return false;
    }
  } else {
    for (const json::Member member : value.members()) {
      write_text(member.name);
      if (!write(*type.item, member.value, depth)) return false;
    }
  }
  write_number(0);
  return true;
}

bool Defaults::write_record(const Node& type, json::Value value, std::size_t depth) {
  if (!value.is(json::Kind::object)) return false;
  for (const Member& field : type.fields) {
    spend(value.size());
    std::optional<json::Value> part = value.find(field.name);
    if (const auto own = given_.find(&field); !part && own != given_.end()) part = own->second;
    if (!part || !write(*field.type, *part, depth)) return false;
  }
  return true;
}

/// The first branch that the value is of.
bool Defaults::write_union(const Node& type, json::Value value, std::size_t depth) {
  const std::size_t start = out_.view().size();
  for (std::size_t i = 0; i < type.branches.size(); ++i) {
    write_number(static_cast<std::int64_t>(i));
    if (write(*type.branches[i], value, depth)) return true;
    out_.end_at(out_.view().begin() + start);
  }
  return false;
}

void Defaults::write_number(std::int64_t number) { varint::append(out_, varint::to_zigzag(number)); }

void Defaults::write_text(std::string_view text) {
  spend(text.size());
  write_number(std::ssize(text));
  out_ += text;
}

void Defaults::spend(std::size_t work) {
  work_ += work;
  if (work_ > limits::schema_bytes) {
    throw UsageError("the defaults of the Avro schema expand beyond the limit of " +
                     describe_bytes(limits::schema_bytes));
  }
}

}  // namespace weir::formats::avro
