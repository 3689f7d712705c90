#include "infer/file_sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "formats/serde/schemas.hpp"
#include "infer/limits.hpp"
#include "transport/files/compression.hpp"
#include "transport/files/row_file.hpp"

namespace weir::infer {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using formats::Format;
using runtime::RowSyntax;

Declaration named_after(const fs::path& path) {
  constexpr std::size_t longest_name = 200;
  const fs::path stem = (files::compression_of_name(path) ? path.stem() : path).stem();
  std::string topic = path == "-" ? "stdin" : stem.string().substr(0, longest_name);
  std::string name = stream_name_from(topic);
  if (!is_valid_topic_name(topic)) topic = name;
  return {.name = std::move(name), .topic = std::move(topic)};
}

std::unique_ptr<Rows> make_rows(const files::RowFile& file) {
  if (!file.form) return make_json_rows();
  return file.syntax == RowSyntax::avro ? make_avro_rows(*file.form)
                                        : make_csv_rows(*file.form, CsvOrigin::file);
}

std::optional<Format> format_of_schema(const fs::path& path) {
  const std::string extension = to_lower(path.extension().string());
  if (extension == ".avsc") return Format::avro;
  if (extension == ".proto") return Format::protobuf;
  return extension == ".thrift" ? std::optional(Format::thrift) : std::nullopt;
}

}  // namespace

FileSample::FileSample(const fs::path& path, Purpose purpose, std::optional<std::uint64_t> max_rows)
    : path_(path), purpose_(purpose) {
  std::optional<Clock::time_point> deadline;
  bool is_timed = false;
  const auto is_late = [&] {
    if (is_timed && !deadline && size_ > malformed_) deadline = Clock::now() + pipe_sample_time;
    if (is_timed && read_ahead_ && read_ahead_->bytes.size() > sample_bytes) return true;
    return deadline && Clock::now() > *deadline;
  };
  files::InputFile file(path, is_late);
  is_timed = !file.is_regular() && !max_rows;
  if (purpose == Purpose::query && !file.is_regular()) read_ahead_ = file.keep_what_is_read();

  const files::RowFile opened = files::open_rows(file, {.syntax = RowSyntax::csv});
  rows_ = make_rows(opened);
  if (opened.syntax != RowSyntax::avro || purpose == Purpose::json_schema) take(*opened.rows, max_rows);
  rows_->settle();

  const bool names_columns =
      opened.form && (opened.syntax == RowSyntax::avro || !opened.form->header.empty());
  const auto refuse = [&](const std::string& reason, std::string hint = {}) {
    return RunError(fmt::format("cannot infer columns from {}: {}", file.name(), reason), std::move(hint));
  };
  if (size_ == 0 && !names_columns) throw refuse("it has no rows");
  if (size_ == malformed_ && !names_columns)
    throw refuse("no row of it can be read; " + first_malformed_,
                 "weir reads JSON, CSV and Avro container files");
  if (const Declaration stream = declaration(); stream.columns.empty())
    throw refuse(stream.omissions.empty() ? "it has none" : stream.omissions.front());
}

void FileSample::take(files::RowStream& stream, std::optional<std::uint64_t> max_rows) {
  std::size_t bytes = 0;
  for (files::RowChunk chunk; stream.read(chunk);) {
    for (const files::Row& row : chunk.rows) {
      if (row.flaw == files::Flaw::interrupted) continue;
      ++size_;
      bytes += row.text.size() + 1;
      if (row.flaw != files::Flaw::none) {
        note_malformed(row.line, files::fault_of(row, limits::record_bytes).message);
      } else if (const Verdict fault = rows_->add(row.text, row.line)) {
        note_malformed(row.line, fault->message);
      }
      if (max_rows ? size_ - malformed_ >= *max_rows : bytes >= sample_bytes) {
        is_whole_ = false;
        return;
      }
    }
  }
  is_whole_ = !stream.interrupted();
}

void FileSample::note_malformed(std::int64_t line, const std::string& message) {
  if (malformed_++ == 0) first_malformed_ = fmt::format("line {}: {}", line, message);
}

std::string FileSample::describe_malformed() const {
  if (malformed_ == 0) return {};
  return fmt::format("{} could not be read; {}", count_of(malformed_, "row"), first_malformed_);
}

Declaration FileSample::declaration() const {
  Declaration stream = named_after(path_);
  rows_->declare(purpose_ == Purpose::query ? Times::as_text : Times::typed, stream);
  return stream;
}

bool is_schema_file(const fs::path& path) { return format_of_schema(path).has_value(); }

Declaration declare_schema_file(const fs::path& path) {
  Declaration stream = named_after(path);
  stream.format = format_of_schema(path).value_or(Format::avro);
  std::vector<fs::path> files_read;
  const formats::Language language = traits_of(stream.format).language.value_or(formats::Language::avro);
  stream.add_value(formats::load_schema(language, path, files_read)->type());
  if (stream.columns.empty()) throw UsageError(fmt::format("{} has no fields", path.string()));
  // The others find their schemas in a registry.
  if (stream.format == Format::thrift)
    stream.properties.push_back("VALUE_SCHEMA_FILE=" + string_literal(path.string()));
  return stream;
}

}  // namespace weir::infer
