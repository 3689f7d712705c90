#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "formats/common/schema.hpp"
#include "formats/json/json_codec.hpp"

/// Lets a test of a binary format give bytes in hex and values in JSON.
namespace weir::formats::support {

inline const Type boolean(TypeKind::boolean);
inline const Type integer(TypeKind::integer);
inline const Type bigint(TypeKind::bigint);
inline const Type real(TypeKind::double_precision);
inline const Type text(TypeKind::string);
inline const Type binary(TypeKind::bytes);
inline const Type timestamp(TypeKind::timestamp);

/// Spaces are ignored.
inline std::string from_hex(std::string hex) {
  std::erase(hex, ' ');
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

inline std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

inline std::string repeated(std::string_view piece, std::size_t times) {
  std::string all;
  for (; times > 0; --times) all += piece;
  return all;
}

inline Layout bare(Type type) {
  return {.columns = {Field{.name = "V", .type = std::move(type)}}, .wrapped = false};
}
inline Layout wrapped(std::vector<Field> columns) { return {.columns = std::move(columns)}; }

/// The layout whose root type is the schema's.
inline Layout inferred(const SchemaPtr& schema) {
  const Type type = schema->type();
  return type.is(TypeKind::structure) ? wrapped({type.fields().begin(), type.fields().end()}) : bare(type);
}

inline std::string describe(const Fault& fault) {
  return fmt::format("{}: {}", name_of(fault.stage), fault.message);
}

/// The columns as JSON, or the fault.
inline std::string decode(Decoder& decoder, const Layout& layout, std::string_view bytes) {
  const std::vector<char> exact(bytes.begin(), bytes.end());  // so that a read beyond the end is caught
  Payload payload;
  payload.reset({exact.data(), exact.size()});
  Arena arena;
  std::vector<Value> columns(layout.columns.size(), Value::of_integer(-1));
  if (const Verdict fault = decoder.decode(payload, columns, arena)) return describe(*fault);
  const std::unique_ptr<Encoder> encoder = make_json_encoder(layout);
  Bytes json;
  if (const Verdict fault = encoder->encode(columns, json)) return describe(*fault);
  return std::string(json.value_or("null"));
}

inline std::string read(const SchemaPtr& schema, const Layout& layout, const std::string& hex,
                        const DecoderOptions& options = {}) {
  return decode(*schema->make_decoder(layout, options), layout, from_hex(hex));
}

/// The bytes in hex, the fault, or why there is no encoder.
inline std::string write(const SchemaPtr& schema, const Layout& layout, std::string_view json) {
  Payload payload;
  payload.reset(json);
  Arena arena;
  std::vector<Value> columns(layout.columns.size());
  const std::unique_ptr<Decoder> decoder = make_json_decoder(layout, {});
  if (const Verdict fault = decoder->decode(payload, columns, arena))
    return "in the test's JSON: " + fault->message;
  try {
    const std::unique_ptr<Encoder> encoder = schema->make_encoder(layout);
    Bytes bytes;
    if (const Verdict fault = encoder->encode(columns, bytes)) return describe(*fault);
    return bytes ? to_hex(*bytes) : "NULL";
  } catch (const UsageError& error) {
    return fmt::format("refused: {}", error.what());
  }
}

/// The message and hint of the UsageError that an action throws.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.hint().empty() ? error.what() : fmt::format("{} ({})", error.what(), error.hint());
  }
  return "not refused";
}

inline testing::AssertionResult mentions(const std::string& message, std::string_view part) {
  if (message.contains(part)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in: " << message;
}

}  // namespace weir::formats::support
