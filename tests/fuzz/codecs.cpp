#include "codecs.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "checks.hpp"

namespace weir::fuzz {
namespace {

/// The same shape, with `leaf` for every scalar but the keys of maps.
Type with_leaves(const Type& type, const Type& leaf) {
  if (type.is(TypeKind::array)) return Type::array(with_leaves(type.element(), leaf));
  if (type.is(TypeKind::map)) return Type::map(type.key(), with_leaves(type.element(), leaf));
  if (!type.is(TypeKind::structure)) return leaf;
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = with_leaves(field.type, leaf);
  return Type::structure(std::move(fields));
}

void set_columns(formats::Layout& layout, const Type& type) {
  layout.wrapped = type.is(TypeKind::structure);
  layout.columns = {{.name = "ROWVAL", .type = type}};
  if (layout.wrapped) layout.columns.assign(type.fields().begin(), type.fields().end());
}

Codec reader_of(const formats::Schema& writer, const formats::Layout& layout,
                const formats::DecoderOptions& options = {}) {
  Codec codec{.columns = layout.columns};
  codec.decoder = writer.make_decoder(layout, options);
  return codec;
}

Verdict decode(formats::Decoder& decoder, std::string_view bytes, std::span<Value> values, Arena& arena) {
  static formats::Payload payload;
  payload.reset(bytes);
  return decoder.decode(payload, values, arena);
}

/// In a block of exactly its size, so that AddressSanitizer sees a read beyond it.
std::vector<char> exact_copy(std::string_view bytes) { return {bytes.begin(), bytes.end()}; }

}  // namespace

bool Codec::run(std::string_view bytes) const {
  static Arena arena;
  arena.reset();
  std::vector<Value> values(columns.size());
  if (const Verdict fault = decode(*decoder, bytes, values, arena)) {
    check_message(fault->message);
    return false;
  }
  for (std::size_t i = 0; empty_is_null && i < values.size(); ++i) {
    if (columns[i].type.is(TypeKind::bytes) && !values[i].is_null() && values[i].as_text().empty())
      values[i] = Value();
  }
  const std::string first = checked_text(values, columns);
  if (!encoder) return true;

  Bytes encoded;
  if (const Verdict fault = encoder->encode(values, encoded)) {
    check_message(fault->message);
    return true;
  }
  if (!encoded) return true;
  const std::vector<char> written = exact_copy(*encoded);
  const Verdict fault = decode(*decoder, {written.data(), written.size()}, values, arena);
  require(!fault, "what was written can be read", fault ? fault->message : "");
  const std::string second = checked_text(values, columns);
  if (first != second) require(false, "values are read as they were written", first + " became " + second);
  return true;
}

SchemaCodecs::SchemaCodecs(const formats::Schema& writer, formats::Layout layout) {
  const Type type = layout.schema ? layout.schema->type() : writer.type();
  set_columns(layout, type);
  own_ = reader_of(writer, layout);
  skipping_ = reader_of(writer, layout, {.skipped = std::vector<bool>(layout.columns.size(), true)});
  try {
    if (!layout.schema) own_.encoder = writer.make_encoder(layout);
  } catch (const UsageError& error) {
    check_error(error);  // A required field may have no SQL type. Its data can still be read.
  }
  for (const Type& leaf : {Type(TypeKind::string), Type(TypeKind::integer), Type(TypeKind::double_precision),
                           Type::decimal(20, 2), Type(TypeKind::time), Type(TypeKind::timestamp)}) {
    set_columns(layout, with_leaves(type, leaf));
    others_.push_back(reader_of(writer, layout));
  }
}

bool SchemaCodecs::run(std::string_view bytes) const {
  const bool is_skipped = skipping_.run(bytes);
  if (!own_.run(bytes)) return false;
  require(is_skipped, "what can be read can be skipped");
  for (const Codec& other : others_) std::ignore = other.run(bytes);
  return true;
}

}  // namespace weir::fuzz
