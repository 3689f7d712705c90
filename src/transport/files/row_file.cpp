#include "transport/files/row_file.hpp"

#include <fmt/format.h>

#include <span>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/files/avro_container.hpp"
#include "transport/files/csv_dialect.hpp"
#include "transport/files/file_name.hpp"
#include "transport/files/layout.hpp"
#include "transport/files/text_source.hpp"
#include "transport/files/value_scanner.hpp"

namespace weir::files {
namespace {

using runtime::RowSyntax;

/// The text from its first byte that is not white space, as far as it has arrived.
std::string_view first_words(Lookahead& text) {
  while (trim(text.held()).empty() && text.held().size() < chunk_bytes && text.extend()) {
  }
  return trim(text.held());
}

/// An object or an array of them, which no header or row of CSV starts like.
bool is_plainly_json(std::string_view start) {
  const std::string_view opening = start.substr(0, start.find_first_not_of("[{ \t\r\n"));
  const std::string_view rest = start.substr(opening.size());
  if (rest.empty()) return !opening.empty();
  return opening.contains('{') && (rest.starts_with('"') || rest.starts_with('}'));
}

Layout layout_of(const InputFile& file, Lookahead& text) {
  const bool named_json = extension_of(file.path()) == ".json";
  if (!file.is_regular()) return detect_layout(text, named_json, Sampling::keep);
  // An array on one line is known only from its end, so a second reading saves holding it.
  return detect_layout(*open_text(file.bytes(), file.name()), named_json, Sampling::consume);
}

RowFile open_json(const InputFile& file, std::unique_ptr<Lookahead> text) {
  const Layout layout = layout_of(file, *text);
  std::unique_ptr<Splitter> splitter = layout == Layout::lines
                                           ? make_line_splitter(limits::record_bytes)
                                           : make_json_splitter(layout, limits::record_bytes, file.name());
  return {.rows = std::make_unique<RowReader>(std::move(text), std::move(splitter))};
}

/// Empty if the text is JSON.
std::optional<CsvDialect> find_csv(const InputFile& file, Lookahead& text,
                                   const runtime::Topic::Rows& expected) {
  const std::optional<RowSyntax> named = syntax_of_name(file.path());
  if (named == RowSyntax::json) return std::nullopt;
  const std::string_view start = first_words(text);
  const bool is_expected = named == RowSyntax::csv || expected.syntax == RowSyntax::csv;
  if (is_plainly_json(start) || (!is_expected && (start.empty() || is_opener(start.front()))))
    return std::nullopt;

  CsvDialect dialect = detect_csv(text, delimiter_of_name(file.path(), expected.delimiter), expected.columns);
  if (!is_expected && dialect.matched < 2) return std::nullopt;
  return dialect;
}

RowFile open_csv(const InputFile& file, std::unique_ptr<Lookahead> text, CsvDialect dialect,
                 std::span<const std::string> columns) {
  check_header(dialect, columns, file.name());
  if (!dialect.comma_number.empty() && dialect.shape.delimiter != ';' && !columns.empty()) {
    log::warn(
        fmt::format("{}: it has decimal commas, as in {}, yet the point in a number such as 1.234 may be "
                    "taken for a decimal one; make sure that it has no thousands marks",
                    file.name(), quote(dialect.comma_number)));
  }
  if (dialect.header.empty() && !columns.empty()) dialect.shape.fields = columns.size();
  auto rows =
      std::make_unique<RowReader>(std::move(text), make_csv_splitter(dialect.shape, limits::record_bytes));
  return {.syntax = RowSyntax::csv,
          .form = RowForm{.delimiter = dialect.shape.delimiter, .header = std::move(dialect.header)},
          .rows = std::move(rows)};
}

}  // namespace

RowFile open_rows(const InputFile& file, const runtime::Topic::Rows& expected,
                  std::atomic<std::uint64_t>* progress) {
  std::unique_ptr<Lookahead> bytes = unpack(file.bytes(progress), file.name());
  if (expected.syntax == RowSyntax::text) {
    std::unique_ptr<Lookahead> text = as_text(std::move(bytes), file.name());
    return {.syntax = RowSyntax::text,
            .rows = std::make_unique<RowReader>(std::move(text), make_line_splitter(limits::record_bytes))};
  }
  if (bytes->held().starts_with(avro_magic)) {
    AvroContainer container = open_avro_container(std::move(bytes), file.name());
    return {.syntax = RowSyntax::avro,
            .form = RowForm{.kind = RowForm::Kind::avro, .schema = std::move(container.schema)},
            .rows = std::move(container.rows)};
  }
  std::unique_ptr<Lookahead> text = as_text(std::move(bytes), file.name());
  if (syntax_of_name(file.path()) == RowSyntax::avro && !is_plainly_json(first_words(*text)) &&
      !text->interrupted()) {
    throw RunError(
        fmt::format("cannot read {}: it does not start as an Avro container file does", file.name()),
        "Avro values without a container can be read from a record file, with --replay");
  }
  std::optional<CsvDialect> dialect = find_csv(file, *text, expected);
  return dialect ? open_csv(file, std::move(text), std::move(*dialect), expected.columns)
                 : open_json(file, std::move(text));
}

void refuse_foreign_file(const InputFile& file, bool takes_avro) {
  std::unique_ptr<Lookahead> bytes = unpack(file.bytes(), file.name());
  if (!takes_avro || !bytes->held().starts_with(avro_magic)) as_text(std::move(bytes), file.name());
}

}  // namespace weir::files
