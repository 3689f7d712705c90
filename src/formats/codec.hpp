#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "base/record.hpp"
#include "formats/layout.hpp"
#include "formats/payload.hpp"
#include "types/value.hpp"

namespace weir::formats {

/// Reads the columns of one layout. It holds scratch memory, so each thread needs its own.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Fills one value for each column. They borrow from the payload and the arena.
  [[nodiscard]] virtual Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) = 0;
};

/// Writes the columns of one layout. It holds scratch memory, so each thread needs its own.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// `out` is null for a bare NULL. Its bytes may be a column's own, and last until the next call.
  [[nodiscard]] virtual Verdict encode(std::span<const Value> columns, Bytes& out) = 0;
};

struct DecoderOptions {
  /// For each column, whether the decoder may pass over it and give NULL. Empty for none.
  std::vector<bool> skipped;
  /// Whether a value that is not a record reads as all NULL, instead of being a fault.
  bool accepts_any_value = false;
};

/// The layout has at least one column, and find_unsupported() has no objection to it.
std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options = {});
std::unique_ptr<Encoder> make_encoder(const Layout& layout);

}  // namespace weir::formats
