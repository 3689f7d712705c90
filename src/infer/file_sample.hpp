#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "infer/declaration.hpp"
#include "infer/rows.hpp"
#include "transport/files/input_file.hpp"
#include "transport/files/row_reader.hpp"

namespace weir::infer {

/// What the rows at the start of a JSON, CSV or Avro file show. Most files are sampled whole.
class FileSample {
 public:
  enum class Purpose : std::uint8_t {
    query,  ///< What is read of a pipe is kept for the run.
    statement,
    json_schema,  ///< Even the rows of a file that has a schema are read.
  };

  /// Without `max_rows`, it stops at a size or, in a pipe, after a time. `-` is standard input.
  /// Throws RunError if the file cannot be read or has nothing to go by.
  FileSample(const std::filesystem::path& path, Purpose purpose, std::optional<std::uint64_t> max_rows);

  /// Named after the file.
  [[nodiscard]] Declaration declaration() const;
  [[nodiscard]] Rows& rows() { return *rows_; }

  /// How many rows it has, with the malformed ones.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Whether no other row of the file could change the columns.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// Says how many of its rows are malformed and what is wrong with the first, or is empty.
  [[nodiscard]] std::string describe_malformed() const;
  /// For a query on a pipe.
  [[nodiscard]] const std::shared_ptr<files::ReadAhead>& read_ahead() const { return read_ahead_; }

 private:
  void take(files::RowStream& stream, std::optional<std::uint64_t> max_rows);
  void note_malformed(std::int64_t line, const std::string& message);

  std::filesystem::path path_;
  Purpose purpose_;
  std::shared_ptr<files::ReadAhead> read_ahead_;
  std::unique_ptr<Rows> rows_;
  std::uint64_t size_ = 0;
  bool is_whole_ = true;
  std::uint64_t malformed_ = 0;
  std::string first_malformed_;
};

/// Whether the name is that of an .avsc, .proto or .thrift file.
bool is_schema_file(const std::filesystem::path& path);
/// A stream of the file's main type. Throws UsageError.
Declaration declare_schema_file(const std::filesystem::path& path);

}  // namespace weir::infer
