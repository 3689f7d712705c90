#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "checks.hpp"
#include "codecs.hpp"
#include "formats/delimited/delimited.hpp"
#include "targets.hpp"
#include "transport/files/splitter.hpp"

namespace weir::fuzz {
namespace {

/// Small, so that inputs go beyond it.
constexpr std::size_t max_row_bytes = 120;

struct OwnedRow {
  std::string text;
  std::int64_t line = 0;
  files::Flaw flaw = files::Flaw::none;
  std::uint64_t skipped_bytes = 0;

  bool operator==(const OwnedRow&) const = default;
};

std::vector<OwnedRow> split(std::string_view file, const files::CsvShape& shape, std::size_t piece_bytes) {
  const auto splitter = files::make_csv_splitter(shape, max_row_bytes);
  std::vector<OwnedRow> found;
  std::string held;
  for (bool is_last = false; !is_last;) {
    is_last = file.empty();
    held += file.substr(0, piece_bytes);
    file.remove_prefix(std::min(piece_bytes, file.size()));
    std::vector<files::Row> rows;
    const std::size_t done = splitter->split(held, is_last ? files::Next::end : files::Next::more, rows);
    for (const files::Row& row : rows) {
      require(found.empty() || row.line > found.back().line, "rows come in the order of their lines");
      found.push_back({std::string(row.text), row.line, row.flaw, row.skipped_bytes});
    }
    require(done <= held.size(), "a splitter is done with no more than it was given");
    held.erase(0, done);
    require(held.size() <= (is_last ? 0 : max_row_bytes + 1), "a splitter holds back one row at most");
  }
  return found;
}

/// Columns go through the scalar types in turn, from any of them.
std::vector<Field> columns_from(std::size_t first, std::size_t count) {
  static const std::vector<Type> types = {Type(TypeKind::string),
                                          Type(TypeKind::integer),
                                          Type::decimal(12, 2),
                                          Type(TypeKind::boolean),
                                          Type(TypeKind::double_precision),
                                          Type(TypeKind::bigint),
                                          Type(TypeKind::date),
                                          Type(TypeKind::time),
                                          Type(TypeKind::timestamp),
                                          Type(TypeKind::bytes)};
  std::vector<Field> columns;
  for (std::size_t i = first; i < first + count; ++i)
    columns.push_back({.name = fmt::format("C{}", i), .type = types[i % types.size()]});
  return columns;
}

}  // namespace

bool csv_target(std::string_view input) {
  if (input.size() < 4 || !files::can_delimit(input[0])) return false;
  const auto digit = [&](std::size_t at) { return static_cast<unsigned char>(input[at] - '0') % 10U; };
  const std::string_view file = input.substr(4);
  const files::CsvShape shape{.delimiter = input[0],
                              .has_delimiter_line = file.starts_with("sep="),
                              .header_line = digit(2),
                              .fields = digit(1)};
  const std::vector<OwnedRow> rows = split(file, shape, file.size());
  for (const std::size_t piece_bytes : {1U, 50U})
    require(split(file, shape, piece_bytes) == rows, "rows do not depend on how a file arrives");

  formats::Layout layout{.format = formats::Format::delimited,
                         .columns = columns_from(digit(3), std::max(digit(1), 1U)),
                         .wrapped = false};
  const Codec of_file{.columns = layout.columns,
                      .decoder = formats::delimited::make_row_decoder({.delimiter = input[0]}, layout, {})};
  layout.delimiter = input[0];
  const Codec of_topic{.columns = layout.columns,
                       .decoder = formats::delimited::make_decoder(layout, {}),
                       .encoder = formats::delimited::make_encoder(layout),
                       .empty_is_null = true};
  std::ignore = of_topic.run(file);
  bool all_read = true;
  for (const OwnedRow& row : rows) {
    std::ignore = of_topic.run(row.text);
    all_read = of_file.run(row.text) && all_read;
  }
  return all_read;
}

}  // namespace weir::fuzz
