#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "formats/common/codec.hpp"
#include "formats/common/schema.hpp"

namespace weir::fuzz {

/// Reads bytes as one set of columns. With an encoder, it also writes what it has read, and requires
/// that to read as the same values.
struct Codec {
  std::vector<Field> columns;
  std::unique_ptr<formats::Decoder> decoder;
  std::unique_ptr<formats::Encoder> encoder;
  /// The format writes BYTES of no length as it writes NULL.
  bool empty_is_null = false;

  /// Whether the bytes could be read.
  [[nodiscard]] bool run(std::string_view bytes) const;
};

/// The ways to read one schema's data: as its own columns, as columns of other types, and skipped.
class SchemaCodecs {
 public:
  /// The columns are those of `layout.schema`, or without one the writer's. Throws UsageError.
  SchemaCodecs(const formats::Schema& writer, formats::Layout layout);

  /// Whether the bytes could be read as the schema's own columns.
  [[nodiscard]] bool run(std::string_view bytes) const;

 private:
  Codec own_;
  Codec skipping_;
  std::vector<Codec> others_;
};

}  // namespace weir::fuzz
