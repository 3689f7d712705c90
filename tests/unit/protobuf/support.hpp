#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "formats/json/json_codec.hpp"
#include "formats/protobuf/protobuf.hpp"
#include "types/decimal.hpp"

namespace weir::formats::protobuf::support {

inline const Type int_type(TypeKind::integer);
inline const Type bigint_type(TypeKind::bigint);
inline const Type string_type(TypeKind::string);

inline SchemaPtr parse_text(std::string_view text) {
  return parse({.language = Language::protobuf, .text = std::string(text)});
}

inline Layout layout_of(std::vector<Field> columns) {
  return {.format = Format::protobuf_nosr, .columns = std::move(columns)};
}

inline Layout layout_of(const SchemaPtr& schema) {
  const Type type = schema->type();
  return layout_of(std::vector<Field>(type.fields().begin(), type.fields().end()));
}

inline std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

inline std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  return bytes;
}

/// Compactly: `(1 'a' [2 3] {'k' 4} null)`.
inline std::string show(Value value, const Type& type) {
  if (value.is_null()) return "null";
  std::string text;
  switch (type.kind()) {
    case TypeKind::string: return fmt::format("'{}'", value.as_text());
    case TypeKind::bytes: return "x" + to_hex(value.as_text());
    case TypeKind::double_precision: return fmt::to_string(value.as_double());
    case TypeKind::decimal: value.as_decimal().append_to(text); return text;
    default: break;
  }
  if (!type.is_nested()) return std::to_string(value.as_integer());
  for (std::size_t i = 0; i < value.as_items().size(); ++i)
    text += (i == 0 ? "" : " ") + show(value.as_items()[i], type.fields()[i % type.fields().size()].type);
  if (type.is(TypeKind::structure)) return "(" + text + ")";
  return type.is(TypeKind::array) ? "[" + text + "]" : "{" + text + "}";
}

inline std::string show(const Fault& fault) {
  return fmt::format("{}: {}", name_of(fault.stage), fault.message);
}

/// A row, with all that it borrows from.
struct Decoded {
  Decoded(Decoder& decoder, const Layout& layout, std::string_view input)
      : bytes(input.begin(), input.end()), row(layout.columns.size()) {
    payload.reset({bytes.data(), bytes.size()});
    fault = decoder.decode(payload, row, arena);
    shown = fault ? show(*fault) : show(Value::of_items(row), Type::structure(layout.columns));
  }

  std::vector<char> bytes;  // of the exact size, so that a sanitizer sees any read beyond
  Payload payload;
  Arena arena;
  std::vector<Value> row;
  Verdict fault;
  std::string shown;
};

/// The row or the fault.
inline std::string decode(const SchemaPtr& schema, const Layout& layout, std::string_view hex) {
  return Decoded(*schema->make_decoder(layout, {}), layout, from_hex(hex)).shown;
}

/// The bytes in hex, or the fault.
inline std::string encode_row(const SchemaPtr& schema, const Layout& layout, const std::vector<Value>& row) {
  const std::unique_ptr<Encoder> encoder = schema->make_encoder(layout);
  Bytes out;
  const Verdict fault = encoder->encode(row, out);
  if (fault) return show(*fault);
  return out ? to_hex(*out) : "null";
}

inline std::string encode(const SchemaPtr& schema, const Layout& layout, std::string_view json) {
  const std::unique_ptr<Decoder> decoder = make_json_decoder(layout, {});
  const Decoded decoded(*decoder, layout, json);
  return decoded.fault ? decoded.shown : encode_row(schema, layout, decoded.row);
}

inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace weir::formats::protobuf::support
