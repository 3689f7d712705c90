#include "transport/files/sample.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "transport/files/row_file.hpp"

namespace weir::files {

Sample sample_file(const std::filesystem::path& path, std::size_t max_rows) {
  constexpr std::size_t max_bytes = 64 * limits::mib;
  const InputFile file(path, [] { return false; });
  if (!file.is_regular()) {
    throw UsageError(fmt::format("cannot infer columns from {}: it can be read only once", file.name()),
                     "save it to a file first");
  }
  RowFile opened = open_rows(file, {.syntax = runtime::RowSyntax::csv});
  Sample sample{.syntax = opened.syntax, .form = std::move(opened.form)};
  std::size_t bytes = 0;
  for (RowChunk chunk; sample.rows.size() < max_rows && bytes < max_bytes && opened.rows->read(chunk);) {
    bytes += chunk.buffer.text().size();
    for (const Row& row : chunk.rows) {
      if (row.flaw == Flaw::none && sample.rows.size() < max_rows) sample.rows.emplace_back(row.text);
    }
  }
  return sample;
}

}  // namespace weir::files
