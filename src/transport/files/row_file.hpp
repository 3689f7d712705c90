#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/record.hpp"
#include "runtime/topology.hpp"
#include "transport/files/input_file.hpp"
#include "transport/files/row_reader.hpp"

namespace weir::files {

/// A row file whose start has been read.
struct RowFile {
  runtime::RowSyntax syntax = runtime::RowSyntax::json;
  std::optional<RowForm> form;
  std::unique_ptr<RowStream> rows;
};

/// Tells the syntax from the file's content and name, and only then from what is `expected`, except that
/// a `text` topic takes any file's lines. Waits for a pipe, warns of a header that does not fit, and
/// throws RunError. The file must outlive the result.
RowFile open_rows(const InputFile& file, const runtime::Topic::Rows& expected,
                  std::atomic<std::uint64_t>* progress = nullptr);

/// Throws RunError if a regular file is plainly neither text nor, where that will do, Avro.
void refuse_foreign_file(const InputFile& file, bool takes_avro);

}  // namespace weir::files
