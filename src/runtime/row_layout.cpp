#include "runtime/row_layout.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/common/field_matching.hpp"

namespace weir::runtime {
namespace {

using formats::Decoder;
using formats::Format;
using formats::Layout;

bool is_avro(const Layout& layout) { return traits_of(layout.format).language == formats::Language::avro; }

class Picker final : public Decoder {
 public:
  Picker(std::unique_ptr<Decoder> whole, std::size_t width, std::vector<std::size_t> positions)
      : whole_(std::move(whole)), positions_(std::move(positions)), values_(width) {}

  Verdict decode(formats::Payload& payload, std::span<Value> columns, Arena& arena) override {
    if (Verdict fault = whole_->decode(payload, values_, arena)) return fault;
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = values_[positions_[i]];
    return std::nullopt;
  }

 private:
  std::unique_ptr<Decoder> whole_;
  std::vector<std::size_t> positions_;
  std::vector<Value> values_;
};

/// The value's part of a row: named, and if it can be filled, as the sink's schema has it.
std::vector<Field> value_fields(const plan::Stream& stream) {
  const Layout& value = stream.writing.value;
  if (!value.schema || !value.wrapped) return value.columns;
  const Type record = value.schema->type();
  std::vector<Field> fields(record.fields().begin(), record.fields().end());
  if (shows_schema_fields(value)) {
    std::erase_if(fields, [&](const Field& field) {
      return std::ranges::contains(stream.key.columns, to_upper(field.name), &Field::name);
    });
    return fields;
  }
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  fields = value.columns;
  const std::vector<std::optional<std::size_t>> matches = formats::match_fields(fields, names);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (matches[i]) fields[i].spelling = names[*matches[i]];
  }
  return fields;
}

}  // namespace

// JSON Schema's types are too loose for that: its numbers would pass through a double.
bool shows_schema_fields(const Layout& value) {
  return value.schema && value.wrapped && value.schema->text().language != formats::Language::json &&
         value.schema->type().is(TypeKind::structure);
}

// The rows that weir writes for a keyed stream have been resolved already.
bool is_resolved(const plan::Stream& stream, const RowForm& form) {
  return form.kind == RowForm::Kind::avro && is_avro(stream.value) &&
         (stream.key.columns.empty() || !form.schema.contains(deleted_field));
}

Field deleted_column() { return {.name = std::string(deleted_field), .type = Type(TypeKind::boolean)}; }

std::vector<Field> with_window_bounds(std::vector<Field> key, const plan::Stream& stream) {
  if (!stream.window) return key;
  key.push_back({.name = "WINDOWSTART", .type = Type(TypeKind::bigint)});
  key.push_back({.name = "WINDOWEND", .type = Type(TypeKind::bigint)});
  return key;
}

RowSyntax natural_syntax(const plan::Stream& stream) {
  if (stream.value.format == Format::delimited) return RowSyntax::csv;
  if (is_avro(stream.value)) return RowSyntax::avro;
  return row_layout(stream.key, stream.value).is_raw() ? RowSyntax::text : RowSyntax::json;
}

bool writes_deleted_column(const plan::Stream& stream, RowSyntax syntax) {
  if (stream.key.columns.empty()) return false;
  const auto is_its_own = [](const Field& column) {
    return equals_ignoring_case(column.name, deleted_field);
  };
  return syntax == RowSyntax::avro ||
         (syntax == RowSyntax::csv && stream.table && std::ranges::none_of(stream.value.columns, is_its_own));
}

std::expected<Layout, std::string> written_rows(const plan::Stream& stream, RowSyntax syntax) {
  const Layout& value = stream.writing.value;
  Layout shown = value;
  shown.columns = value_fields(stream);
  Layout row =
      formats::row_layout({.columns = with_window_bounds(stream.writing.key.columns, stream)}, shown);
  if (syntax == RowSyntax::json || syntax == RowSyntax::text) {
    if (!stream.key.columns.empty() || traits_of(value.format).language != formats::Language::json)
      return row;
    return Layout{.columns = value.columns, .wrapped = value.wrapped, .schema = value.schema};
  }

  if (syntax == RowSyntax::csv) {
    row = {.format = Format::delimited, .columns = row.columns, .wrapped = false};
  } else if (is_avro(value) && stream.key.columns.empty()) {
    row = value;
    row.format = Format::avro_nosr;
  } else {
    row = {.format = Format::avro_nosr, .columns = row.columns};
    if (is_avro(value)) row.full_name = value.schema ? value.schema->full_name() : value.full_name;
  }
  if (writes_deleted_column(stream, syntax)) row.columns.push_back(deleted_column());
  if (std::optional<std::string> objection = find_unsupported(row, formats::Direction::write))
    return std::unexpected(std::move(*objection));
  return row;
}

std::unique_ptr<Decoder> make_field_decoder(const plan::Stream& stream, const RowForm& form,
                                            std::vector<Field> fields) {
  const bool is_value = Type::structure(fields) == Type::structure(stream.value.columns);
  if (is_value && is_resolved(stream, form)) {
    Layout layout = stream.value;
    layout.wrapped = layout.wrapped || !stream.key.columns.empty();
    return make_row_decoder(form, layout, {});
  }
  if (form.kind == RowForm::Kind::avro || !form.header.empty())
    return formats::make_row_decoder(form, {.columns = std::move(fields)}, {});

  const Layout whole =
      formats::row_layout({.columns = with_window_bounds(stream.key.columns, stream)}, stream.value);
  std::vector<std::size_t> positions;
  positions.reserve(fields.size());
  for (const Field& field : fields)
    positions.push_back(std::ranges::find(whole.columns, field.name, &Field::name) - whole.columns.begin());
  return pick_columns(formats::make_row_decoder(form, {.columns = whole.columns}, {}), whole.columns.size(),
                      std::move(positions));
}

std::unique_ptr<Decoder> pick_columns(std::unique_ptr<Decoder> whole, std::size_t width,
                                      std::vector<std::size_t> positions) {
  if (positions.size() == width && std::ranges::is_sorted(positions)) return whole;
  return std::make_unique<Picker>(std::move(whole), width, std::move(positions));
}

}  // namespace weir::runtime
