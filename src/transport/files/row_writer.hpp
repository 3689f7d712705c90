#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "json/parser.hpp"
#include "runtime/topology.hpp"
#include "transport/files/avro_container.hpp"
#include "transport/files/output_file.hpp"
#include "transport/files/row_style.hpp"

namespace weir::files {

/// Puts rows in an OutputFile, with what their syntax needs before and between them.
class RowWriter {
 public:
  /// `rows` describes them if the style has a header.
  RowWriter(std::unique_ptr<OutputFile> file, RowStyle style, const runtime::Topic::Rows& rows);

  [[nodiscard]] OutputFile& file() const { return *file_; }
  /// Whether rows of another topic can stand among its own.
  [[nodiscard]] bool accepts(RowStyle style, const runtime::Topic::Rows& rows) const;
  /// Rows that were written as an empty line or as several.
  [[nodiscard]] std::uint64_t uneven_rows() const { return uneven_rows_; }

  // As for OutputFile.
  void begin();
  void write(std::string_view row, json::Parser& parser);
  void flush();
  void close();

 private:
  void write_line(std::string_view row, json::Parser& parser);

  std::unique_ptr<OutputFile> file_;
  RowStyle style_;
  std::string description_;  // the header line, or the schema
  std::optional<AvroWriter> avro_;
  std::string line_;
  std::uint64_t uneven_rows_ = 0;
};

}  // namespace weir::files
