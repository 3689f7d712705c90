#pragma once

#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.hpp"
#include "runtime/topology.hpp"

/// How a stream's key and value lie together in a row of a row file.
namespace weir::runtime {

/// Marks a row that stands for its key with a null value.
inline constexpr std::string_view deleted_field = "__deleted";
inline constexpr std::string_view deletion_json = R"({"__deleted":true})";
Field deleted_column();

/// Whether a sink's rows have all the fields of its schema, defaults and all, in place of its columns.
bool shows_schema_fields(const formats::Layout& value);

/// The key columns, followed by WINDOWSTART and WINDOWEND if the stream is windowed.
std::vector<Field> with_window_bounds(std::vector<Field> key, const plan::Stream& stream);

/// What suits the stream's format.
RowSyntax natural_syntax(const plan::Stream& stream);

/// Whether a sink's rows end in the deleted column: in Avro if there is a key, and in CSV for a table.
bool writes_deleted_column(const plan::Stream& stream, RowSyntax syntax);

/// The rows that a sink writes in a syntax: its key columns, their window, its value columns and perhaps
/// the deleted column. An error says why the syntax cannot hold them.
std::expected<formats::Layout, std::string> written_rows(const plan::Stream& stream, RowSyntax syntax);

/// Whether the file holds Avro values that are resolved to the stream's schema, as its records would be.
bool is_resolved(const plan::Stream& stream, const RowForm& form);

/// Reads some of the fields of the rows of a CSV or Avro file. Without a header, they must be
/// columns of the stream.
std::unique_ptr<formats::Decoder> make_field_decoder(const plan::Stream& stream, const RowForm& form,
                                                     std::vector<Field> fields);

/// Reads the columns at `positions` of all those that `whole` reads.
std::unique_ptr<formats::Decoder> pick_columns(std::unique_ptr<formats::Decoder> whole, std::size_t width,
                                               std::vector<std::size_t> positions);

}  // namespace weir::runtime
