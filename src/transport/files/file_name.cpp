#include "transport/files/file_name.hpp"

#include "base/text.hpp"
#include "transport/files/compression.hpp"

namespace weir::files {

std::string extension_of(const std::filesystem::path& path) {
  return to_lower((compression_of_name(path) ? path.stem() : path).extension().string());
}

std::optional<runtime::RowSyntax> syntax_of_name(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".json" || extension == ".jsonl" || extension == ".ndjson")
    return runtime::RowSyntax::json;
  if (extension == ".csv" || extension == ".tsv") return runtime::RowSyntax::csv;
  if (extension == ".avro") return runtime::RowSyntax::avro;
  return std::nullopt;
}

char delimiter_of_name(const std::filesystem::path& path, char usual) {
  return extension_of(path) == ".tsv" ? '\t' : usual;
}

}  // namespace weir::files
