#include "runtime/row_layout.hpp"

#include <algorithm>
#include <utility>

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

}  // namespace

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

std::expected<Layout, std::string> written_rows(const plan::Stream& stream, RowSyntax syntax) {
  const Layout& value = stream.writing.value;
  Layout row =
      formats::row_layout({.columns = with_window_bounds(stream.writing.key.columns, stream)}, value);
  if (syntax == RowSyntax::json || syntax == RowSyntax::text) return row;

  if (syntax == RowSyntax::csv) {
    row = {.format = Format::delimited, .columns = row.columns, .wrapped = false};
  } else if (is_avro(value) && stream.key.columns.empty()) {
    row = value;
    row.format = Format::avro_nosr;
  } else {
    row = {.format = Format::avro_nosr, .columns = row.columns};
    if (!stream.key.columns.empty()) row.columns.push_back(deleted_column());
  }
  if (std::optional<std::string> objection = find_unsupported(row, formats::Direction::write))
    return std::unexpected(std::move(*objection));
  return row;
}

std::unique_ptr<Decoder> make_field_decoder(const plan::Stream& stream, const RowForm& form,
                                            std::vector<Field> fields) {
  if (form.kind == RowForm::Kind::avro && is_avro(stream.value) && stream.key.columns.empty()) {
    // The file holds values of the stream's own kind, to be resolved to its schema like any others.
    Layout layout = stream.value;
    layout.columns = std::move(fields);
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
