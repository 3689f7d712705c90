#include "formats/serde/serde.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/json/json_codec.hpp"
#include "formats/kafka/kafka_codec.hpp"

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

}  // namespace

std::optional<std::string> find_unsupported(const Layout& layout, Direction /*direction*/) {
  if (layout.format == Format::kafka) return find_unsupported_in_kafka(layout);
  if (layout.format != Format::json)
    return fmt::format("the {} format is not supported yet", name_of(layout.format));
  const Field* column = find_map_with_other_keys(layout);
  if (column == nullptr) return std::nullopt;
  return fmt::format("JSON holds only maps with STRING keys, and {} is {}", spell_name(column->name),
                     column->type.to_string());
}

std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options,
                                      SchemaStore* /*store*/) {
  return layout.format == Format::kafka ? make_kafka_decoder(layout.columns.front().type)
                                        : make_json_decoder(layout, options);
}

std::unique_ptr<Encoder> make_encoder(const Layout& layout, SchemaStore* /*store*/,
                                      std::string_view /*topic*/) {
  return layout.format == Format::kafka ? make_kafka_encoder(layout.columns.front().type)
                                        : make_json_encoder(layout);
}

}  // namespace weir::formats
