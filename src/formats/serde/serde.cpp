#include "formats/serde/serde.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "formats/avro/avro.hpp"
#include "formats/delimited/delimited.hpp"
#include "formats/json/json_codec.hpp"
#include "formats/kafka/kafka_codec.hpp"
#include "formats/serde/framed.hpp"

namespace weir::formats {
namespace {

std::optional<std::string> find_unsupported_in_kafka(const Layout& layout) {
  if (layout.columns.size() > 1) {
    return fmt::format("the KAFKA format holds one column, not {}", layout.columns.size());
  }
  constexpr std::array held = {TypeKind::integer, TypeKind::bigint, TypeKind::double_precision,
                               TypeKind::string, TypeKind::bytes};
  for (const Field& column : layout.columns) {
    if (std::ranges::contains(held, column.type.kind())) continue;
    return fmt::format("the KAFKA format holds INT, BIGINT, DOUBLE, STRING or BYTES, and {} is {}",
                       spell_name(column.name), column.type.to_string());
  }
  return std::nullopt;
}

std::optional<std::string> find_unsupported_in_delimited(const Layout& layout) {
  const auto nested = std::ranges::find_if(layout.columns, &Type::is_nested, &Field::type);
  if (nested == layout.columns.end()) return std::nullopt;
  return fmt::format("the DELIMITED format holds no ARRAY, MAP or STRUCT, and {} is {}",
                     spell_name(nested->name), nested->type.to_string());
}

std::optional<std::string> find_unsupported_map(const Layout& layout) {
  const Language language = *traits_of(layout.format).language;
  // These two have other keys, though a schema made from columns does not.
  if (language == Language::thrift || (language == Language::protobuf && layout.schema)) return std::nullopt;
  const Field* column = find_map_with_other_keys(layout);
  if (column == nullptr) return std::nullopt;
  return fmt::format("{} holds only maps with STRING keys, and {} is {}", name_of(layout.format),
                     spell_name(column->name), column->type.to_string());
}

std::optional<std::string> find_unsupported_in_schema(const Layout& layout, Direction direction) {
  const FormatTraits& traits = traits_of(layout.format);
  if (layout.format == Format::json && !layout.schema) return std::nullopt;
  try {
    const SchemaPtr schema = schema_of(layout);
    if (schema->text().language != traits.language)
      return fmt::format("the schema is not one for the {} format", traits.name);
    if (direction == Direction::read) return std::nullopt;
    static_cast<void>(schema->make_encoder(layout));
    if (traits.is_framed && !layout.schema_id && layout.subject_strategy != SubjectStrategy::topic &&
        schema->full_name().empty()) {
      return fmt::format("the subject is to be named after the record, and this {} schema has no name",
                         traits.name);
    }
  } catch (const UsageError& error) {
    return error.hint().empty() ? error.what() : fmt::format("{}; {}", error.what(), error.hint());
  }
  return std::nullopt;
}

/// Protobuf's decoder sees a frame, but not whether one was taken off already, so it names no other format.
class BareProtobufDecoder final : public Decoder {
 public:
  explicit BareProtobufDecoder(std::unique_ptr<Decoder> decoder) : decoder_(std::move(decoder)) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    Verdict fault = decoder_->decode(payload, columns, arena);
    if (fault && fault->stage == FaultStage::decode && payload.bytes().starts_with('\0'))
      fault->message += ", which the PROTOBUF format reads";
    return fault;
  }

 private:
  std::unique_ptr<Decoder> decoder_;
};

SchemaStore& needed(SchemaStore* store, Format format) {
  if (store == nullptr)
    throw UsageError(fmt::format("the {} format needs a schema registry", name_of(format)));
  return *store;
}

}  // namespace

std::optional<std::string> find_unsupported(const Layout& layout, Direction direction) {
  if (layout.columns.empty()) return std::nullopt;
  switch (layout.format) {
    case Format::none:
      return fmt::format("the NONE format holds no columns, and there is {}",
                         spell_name(layout.columns.front().name));
    case Format::kafka: return find_unsupported_in_kafka(layout);
    case Format::delimited: return find_unsupported_in_delimited(layout);
    default:
      return find_unsupported_map(layout).or_else(
          [&] { return find_unsupported_in_schema(layout, direction); });
  }
}

std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options,
                                      SchemaStore* store) {
  if (traits_of(layout.format).is_framed)
    return make_framed_decoder(layout, options, needed(store, layout.format));
  switch (layout.format) {
    case Format::json: return make_json_decoder(layout, options);
    case Format::kafka: return make_kafka_decoder(layout.columns.front().type);
    case Format::delimited: return delimited::make_decoder(layout, options);
    case Format::protobuf_nosr:
      return std::make_unique<BareProtobufDecoder>(schema_of(layout)->make_decoder(layout, options));
    default: return schema_of(layout)->make_decoder(layout, options);
  }
}

std::unique_ptr<Encoder> make_encoder(const Layout& layout, SchemaStore* store, std::string_view topic) {
  if (traits_of(layout.format).is_framed)
    return make_framed_encoder(layout, needed(store, layout.format), topic);
  if (layout.format == Format::kafka) return make_kafka_encoder(layout.columns.front().type);
  if (layout.format == Format::delimited) return delimited::make_encoder(layout);
  if (layout.format == Format::json && !layout.schema) return make_json_encoder(layout);
  return schema_of(layout)->make_encoder(layout);
}

std::unique_ptr<Decoder> make_row_decoder(const RowForm& form, const Layout& layout,
                                          const DecoderOptions& options) {
  if (form.kind == RowForm::Kind::csv) return delimited::make_row_decoder(form, layout, options);
  Layout rows = layout;
  rows.format = Format::avro_nosr;
  if (rows.schema && rows.schema->text().language != Language::avro) rows.schema = nullptr;
  return avro::parse({.language = Language::avro, .text = form.schema})->make_decoder(rows, options);
}

}  // namespace weir::formats
