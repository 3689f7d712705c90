#include "transport/files/row_writer.hpp"

#include <algorithm>
#include <utility>

#include "base/buffer.hpp"
#include "base/text.hpp"
#include "formats/delimited/fields.hpp"

namespace weir::files {
namespace {

using runtime::RowSyntax;

std::string describe(RowStyle style, const runtime::Topic::Rows& rows) {
  if (style.syntax == RowSyntax::avro) return *rows.avro_schema;
  if (style.syntax != RowSyntax::csv) return {};
  Buffer header;
  for (const std::string& name : rows.columns) {
    if (&name != &rows.columns.front()) header += style.delimiter;
    formats::delimited::append_field(header, name, style.delimiter, /*is_first=*/false);
  }
  return std::string(header.view());
}

/// As Spark names its files: `part.snappy.avro`.
std::string_view codec_of_name(const std::filesystem::path& path) {
  const std::string extension = to_lower(path.stem().extension().string());
  if (extension == ".deflate") return "deflate";
  if (extension == ".snappy") return "snappy";
  return extension == ".zstandard" || extension == ".zstd" ? "zstandard" : "null";
}

/// In valid JSON a line break can only be white space between tokens.
void join_lines(std::string_view json, std::string& out) {
  out.clear();
  while (!json.empty()) {
    std::string_view line = json.substr(0, json.find('\n'));
    json.remove_prefix(std::min(json.find_first_not_of(" \t\r\n", line.size()), json.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    out += line;
  }
}

}  // namespace

RowWriter::RowWriter(std::unique_ptr<OutputFile> file, RowStyle style, const runtime::Topic::Rows& rows)
    : file_(std::move(file)), style_(style), description_(describe(style, rows)) {
  if (style.syntax == RowSyntax::avro) avro_.emplace(description_, codec_of_name(file_->target().path));
}

bool RowWriter::accepts(RowStyle style, const runtime::Topic::Rows& rows) const {
  if (!style.has_header() && !style_.has_header()) return true;
  return style == style_ && describe(style, rows) == description_;
}

void RowWriter::begin() {
  file_->begin();
  if (avro_) file_->write(avro_->header());
  if (style_.syntax == RowSyntax::csv) file_->write_line(description_);
}

void RowWriter::write(std::string_view row, json::Parser& parser) {
  if (avro_) {
    avro_->add(row);
    if (avro_->is_full()) file_->write(avro_->take_block());
  } else if (style_.syntax == RowSyntax::csv) {
    file_->write_line(row.empty() ? R"("")" : row);  // a lone NULL, which as a blank line would be lost
  } else {
    write_line(row, parser);
  }
}

void RowWriter::write_line(std::string_view row, json::Parser& parser) {
  const bool spans_lines = row.contains('\n');
  if (spans_lines && parser.parse(row)) {
    join_lines(row, line_);
    row = line_;
  } else if (spans_lines || row.empty()) {
    ++uneven_rows_;
  }
  file_->write_line(row);
}

void RowWriter::flush() {
  if (avro_) file_->write(avro_->take_block());
  file_->flush();
}

void RowWriter::close() {
  if (avro_) file_->write(avro_->take_block());
  file_->close();
}

}  // namespace weir::files
