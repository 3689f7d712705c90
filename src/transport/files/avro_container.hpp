#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "transport/files/avro_codec.hpp"
#include "transport/files/byte_source.hpp"
#include "transport/files/row_reader.hpp"

/// Avro's object container files: a header with the schema, then blocks of rows, each ended by a marker.
namespace weir::files {

inline constexpr std::string_view avro_magic = "Obj\x01";
inline constexpr std::size_t avro_marker_bytes = 16;
/// A row can take no bytes at all, so a block's size does not bound their number.
inline constexpr std::size_t max_avro_block_rows = 8 * limits::mib;

struct AvroContainer {
  std::string schema;
  /// A row's `line` is its number. A damaged or unfinished block is one row with Flaw::damaged_block.
  /// Throws RunError where the blocks can no longer be told apart.
  std::unique_ptr<RowStream> rows;
};

/// `bytes` start with the magic. Throws RunError, with `name` in it, if the header cannot be used.
AvroContainer open_avro_container(std::unique_ptr<Lookahead> bytes, std::string name);

/// Lays out a container. What its calls give lasts until the next one.
class AvroWriter {
 public:
  /// `codec` is one that AvroCodec knows.
  AvroWriter(std::string_view schema, std::string_view codec);

  [[nodiscard]] std::string_view header() const { return header_.view(); }

  void add(std::string_view row) {
    block_ += row;
    ++rows_;
  }
  [[nodiscard]] bool is_full() const { return block_.view().size() >= chunk_bytes || rows_ >= chunk_bytes; }
  /// The rows added since the last block, or nothing if there are none.
  [[nodiscard]] std::string_view take_block();

 private:
  std::unique_ptr<AvroCodec> codec_;
  Buffer marker_;
  Buffer header_;
  Buffer block_;
  Buffer framed_;
  std::size_t rows_ = 0;
};

}  // namespace weir::files
