#include "cases/wire.hpp"

#include <fmt/format.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/base64.hpp"
#include "base/buffer.hpp"
#include "base/byte_order.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "cases/values.hpp"
#include "formats/serde/serde.hpp"

namespace weir::cases {
namespace {

using formats::Format;
using formats::Language;
using formats::Layout;
using formats::Schema;
using formats::SchemaPtr;
using Kind = Datum::Kind;

/// A case writes such bytes as the text that they are.
bool is_plain_text(const Layout& layout) {
  return layout.format == Format::delimited || layout.is_raw() ||
         (layout.columns.empty() && layout.format != Format::json);
}

/// The layout with a column for everything that the schema holds.
Layout widened(Layout layout, const Schema& schema) {
  const Type type = schema.type();
  layout.wrapped = type.is(TypeKind::structure) && layout.wrapped;
  layout.columns = {{.name = "ROWVAL", .type = type}};
  if (layout.wrapped) layout.columns.assign(type.fields().begin(), type.fields().end());
  return layout;
}

std::optional<std::int32_t> id_for_input(const Datum& record, const Layout& layout, CaseRegistry& schemas) {
  const std::string topic = record.required_text("topic");
  const Language language = *traits_of(layout.format).language;
  if (const std::optional<formats::SchemaText> own = schemas.schema_in(record, layout.is_key, language)) {
    const SchemaPtr schema = formats::parse_schema(*own);
    return schemas.registry()->id_for(subject_of(layout, topic, schema->full_name()), *own);
  }
  if (const std::optional<std::int32_t> id = record.find_id(side_of(layout.is_key) + "SchemaId")) return id;
  if (record.find_text("stream")) return std::nullopt;
  return schemas.id_of(topic, layout.is_key, language);
}

/// The layout, with the registered schema that the case gives for this record, if it gives one.
Layout with_writer_schema(const Datum& record, Layout layout, CaseRegistry& schemas) {
  const std::optional<std::int32_t> id = id_for_input(record, layout, schemas);
  if (!id) return layout;
  const SchemaPtr schema = schemas.store().by_id(*id).schema;
  if (!schema || schema->text().language != traits_of(layout.format).language) {
    throw UsageError(fmt::format("no {} schema has the id {}", name_of(layout.format), *id));
  }
  // Of a file's several messages, the one that the script reads.
  const std::string_view name = layout.schema ? layout.schema->full_name() : layout.full_name;
  const SchemaPtr named = name.empty() || layout.format != Format::protobuf ? nullptr : schema->find(name);
  layout.schema = named ? named : schema;
  layout.schema_id = id;
  return layout;
}

std::string framed_json(const Datum& datum, const Layout& layout, const std::string& topic,
                        CaseRegistry& schemas) {
  const SchemaPtr schema = schema_of(layout);
  Buffer bytes;
  bytes += '\0';
  append_big_endian(bytes, layout.schema_id
                               ? *layout.schema_id
                               : schemas.registry()->id_for(subject_of(layout, topic, schema->full_name()),
                                                            schema->text()));
  return std::string(bytes.view()) + datum.to_json();
}

OwnedBytes encode(const Datum& datum, const Layout& layout, const std::string& topic, CaseRegistry& schemas) {
  Arena arena;
  const std::string side = side_of(layout.is_key);
  const Value root = to_value(datum, layout.root_type(), side, arena);
  const bool is_bare = !layout.wrapped && layout.columns.size() == 1;
  const std::unique_ptr<formats::Encoder> encoder = make_encoder(layout, &schemas.store(), topic);
  Bytes bytes;
  if (const Verdict fault = encoder->encode(is_bare ? std::span(&root, 1) : root.as_items(), bytes)) {
    throw UsageError(
        fmt::format("the {} cannot be written as {}: {}", side, name_of(layout.format), fault->message));
  }
  return OwnedBytes(bytes);
}

Datum decode(std::string_view bytes, formats::Decoder& decoder, const Layout& layout) {
  formats::Payload payload;
  payload.reset(bytes);
  Arena arena;
  std::vector<Value> columns(layout.columns.size());
  if (const Verdict fault = decoder.decode(payload, columns, arena)) throw UsageError(fault->message);
  const bool is_bare = !layout.wrapped && columns.size() == 1;
  return to_datum(is_bare ? columns.front() : Value::of_items(columns), layout.root_type());
}

/// The layout of a consumer that knows only the writer's schema.
Layout as_written(const Layout& layout, const Schema& writer) {
  Layout whole = widened(layout, writer);
  whole.schema = nullptr;
  whole.validates = false;
  return whole;
}

Datum decode_json(std::string_view bytes, const Layout& layout) {
  std::optional<Datum> datum = Datum::parse(bytes);
  if (!datum) throw UsageError(quote(bytes) + " is not JSON");
  mark_doubles(*datum, layout.root_type());
  return std::move(*datum);
}

}  // namespace

OwnedBytes raw_bytes_in(const Datum& record, bool is_key) {
  const std::string member = side_of(is_key) + "_base64";
  const std::optional<std::string> text = record.find_text(member);
  if (!text) return std::nullopt;
  if (record.find(side_of(is_key)) != nullptr) {
    throw UsageError(fmt::format(R"(a record has both "{}" and "{}")", side_of(is_key), member));
  }
  if (OwnedBytes bytes = base64::decode(*text)) return bytes;
  throw UsageError(fmt::format("\"{}\" is not Base64: {}", member, quote(*text)));
}

OwnedBytes serialize(const Datum& record, const Layout& layout, CaseRegistry& schemas) {
  if (OwnedBytes raw = raw_bytes_in(record, layout.is_key)) return raw;
  const Datum* datum = record.find(side_of(layout.is_key));
  if (datum == nullptr || datum->is(Kind::null)) return std::nullopt;
  if (layout.format == Format::delimited && datum->is_nested()) {
    throw UsageError(
        fmt::format("a DELIMITED {} is a string, not {}", side_of(layout.is_key), datum->shown()));
  }
  if (is_plain_text(layout)) return datum->to_text();
  if (layout.format == Format::json) return datum->to_json();

  const std::string topic = record.required_text("topic");
  const Layout writer =
      traits_of(layout.format).is_framed ? with_writer_schema(record, layout, schemas) : layout;
  if (layout.format == Format::json_sr) return framed_json(*datum, writer, topic, schemas);
  return encode(*datum, writer.schema ? widened(writer, *writer.schema) : writer, topic, schemas);
}

Datum deserialize(std::string_view bytes, const Layout& layout, CaseRegistry& schemas) {
  if (layout.format == Format::json && !layout.columns.empty()) return decode_json(bytes, layout);
  if (is_plain_text(layout) || layout.columns.empty()) return text_or_bytes(bytes);
  if (layout.format == Format::kafka) return decode(bytes, *make_decoder(layout), layout);
  if (!traits_of(layout.format).is_framed) {
    const SchemaPtr schema = schema_of(layout);
    const Layout whole = as_written(layout, *schema);
    return decode(bytes, *schema->make_decoder(whole, {}), whole);
  }

  formats::Payload payload;
  payload.reset(bytes);
  const std::unique_ptr<formats::WriterFinder> finder = make_writer_finder(layout.format, schemas.store());
  formats::WriterFinder::Writer writer;
  if (const Verdict fault = finder->find(payload, writer)) throw UsageError(fault->message);
  const Layout whole = as_written(layout, *writer.schema);
  return decode(bytes, *make_decoder(whole, {}, &schemas.store()), whole);
}

Datum text_or_bytes(std::string_view bytes) {
  if (utf8::is_valid(bytes)) return Datum::of_text(bytes);
  return {.kind = Kind::bytes, .text = base64::encode(bytes)};
}

}  // namespace weir::cases
