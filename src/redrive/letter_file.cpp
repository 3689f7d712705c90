#include "redrive/letter_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "transport/files/row_reader.hpp"
#include "transport/files/text_source.hpp"

namespace weir::redrive {

std::uint64_t read_letters(const files::InputFile& file, LetterReader& reader, const TakeLetter& take) {
  const auto broken = [&](const files::Row& row, std::string_view problem) {
    return UsageError(fmt::format("{}, line {}: {}", printable(file.name()), row.line, problem),
                      "mend that line, or delete it");
  };
  files::RowReader rows(files::open_text(file.bytes(), file.name()),
                        files::make_line_splitter(limits::json_bytes));
  std::uint64_t others = 0;
  for (files::RowChunk chunk; rows.read(chunk) && !rows.interrupted();) {
    for (const files::Row& row : chunk.rows) {
      if (row.flaw != files::Flaw::none) throw broken(row, files::fault_of(row, limits::json_bytes).message);
      const auto letter = reader.of_line(row.text);
      if (!letter) throw broken(row, letter.error());
      if (*letter) {
        take(**letter);
      } else {
        ++others;
      }
    }
  }
  if (rows.interrupted()) throw RunError(fmt::format("stopped before the end of {}", printable(file.name())));
  return others;
}

}  // namespace weir::redrive
