#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "plan/plan.hpp"
#include "runtime/wiring.hpp"
#include "types/row.hpp"

namespace weir::runtime {

/// Encodes the rows of a sink, whole, for a row file.
class RowWriter {
 public:
  /// The wiring asks for rows in a syntax that can hold the stream's. The stream must outlive this.
  RowWriter(const plan::Stream& stream, const TopicWiring& wiring);

  /// `out` lasts until the next call.
  [[nodiscard]] Verdict encode(const Row& row, std::string_view& out);

 private:
  [[nodiscard]] Verdict encode_null_value(std::span<const Value> fields, Bytes& out);

  const plan::Stream& stream_;
  RowSyntax syntax_;
  bool is_raw_ = false;
  std::unique_ptr<formats::Encoder> encoder_;
  std::unique_ptr<formats::Encoder> deletion_encoder_;
  std::vector<Value> fields_;
  /// The fields are the row's first columns as they are, so they need no copying.
  bool is_plain_ = false;
};

}  // namespace weir::runtime
