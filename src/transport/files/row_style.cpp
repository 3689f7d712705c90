#include "transport/files/row_style.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "transport/files/file_name.hpp"

namespace weir::files {
namespace {

using runtime::RowSyntax;
using runtime::Topic;

std::optional<std::string> objection_to(RowSyntax syntax, const Topic& topic) {
  if (syntax != RowSyntax::csv && syntax != RowSyntax::avro) return std::nullopt;
  if (topic.takes_dead_letters) return "dead letters are JSON";
  if (syntax == RowSyntax::csv && !topic.rows.as_csv) return topic.rows.as_csv.error();
  if (syntax == RowSyntax::avro && !topic.rows.avro_schema) return topic.rows.avro_schema.error();
  return std::nullopt;
}

}  // namespace

std::string RowStyle::extension() const {
  switch (syntax) {
    case RowSyntax::json: return ".jsonl";
    case RowSyntax::text: return ".txt";
    case RowSyntax::csv: return ".csv";
    case RowSyntax::avro: return ".avro";
  }
  std::unreachable();
}

RowStyle usual_style(const Topic& topic) {
  if (objection_to(topic.rows.syntax, topic)) return {};
  return {.syntax = topic.rows.syntax,
          .delimiter = topic.rows.syntax == RowSyntax::csv ? topic.rows.delimiter : ','};
}

std::optional<RowStyle> named_style(const Topic& topic, const std::filesystem::path& path) {
  const std::optional<RowSyntax> syntax = syntax_of_name(path);
  // Raw rows are already in whatever syntax their file is named for.
  if (!syntax || (topic.rows.syntax == RowSyntax::text && syntax != RowSyntax::avro)) return std::nullopt;
  if (const std::optional<std::string> objection = objection_to(*syntax, topic)) {
    throw UsageError(fmt::format("cannot write {} to {} as {}: {}", quote(topic.name), path.string(),
                                 syntax == RowSyntax::csv ? "CSV" : "Avro", *objection),
                     "write it to a .jsonl file");
  }
  return RowStyle{
      .syntax = *syntax,
      .delimiter = syntax == RowSyntax::csv ? delimiter_of_name(path, topic.rows.delimiter) : ','};
}

}  // namespace weir::files
