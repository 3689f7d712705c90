#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "base/record.hpp"
#include "formats/common/layout.hpp"
#include "formats/common/payload.hpp"
#include "types/value.hpp"

namespace weir::formats {

/// Reads the columns of one layout. It holds scratch memory, so each thread needs its own.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Fills one value for each column. They borrow from the payload, the arena and the decoder.
  /// Bytes that are not of the format are a `decode` fault, and a value that its column cannot hold
  /// is a `type` fault. Throws RunError only if a registry cannot be reached and the run is stopping.
  [[nodiscard]] virtual Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) = 0;

  /// True only if the last decode() succeeded and gave no NULL. A decoder that cannot tell says false.
  [[nodiscard]] bool gave_no_null() const { return gave_no_null_; }

 protected:
  bool gave_no_null_ = false;
};

/// Writes the columns of one layout. It holds scratch memory, so each thread needs its own.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// `out` is null for a bare NULL. Its bytes may be a column's own, and last until the next call.
  /// A value that cannot be written is an `encode` fault. Throws RunError if a registry refuses the schema.
  [[nodiscard]] virtual Verdict encode(std::span<const Value> columns, Bytes& out) = 0;
};

struct DecoderOptions {
  /// For each column, whether the decoder may pass over it and give NULL. Empty for none.
  std::vector<bool> skipped;
  /// Whether a JSON value that is not an object reads as all NULL, instead of being a fault.
  bool accepts_any_value = false;
  /// Whether a JSON array or number that is read as a STRING stays JSON, instead of becoming Java's text.
  bool keeps_json_text = false;
};

}  // namespace weir::formats
