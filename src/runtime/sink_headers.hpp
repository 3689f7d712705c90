#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "plan/plan.hpp"
#include "types/row.hpp"

namespace weir::runtime {

/// The headers of a sink's records: those of the record that caused them, less any that the query
/// writes itself, and then the query's own.
class SinkHeaders {
 public:
  /// The stream must outlive this.
  SinkHeaders(const plan::Stream& stream, const plan::ToStream& sink);

  /// `ordinal` counts the query's rows for one record, from 1. What is new lies in the arena.
  [[nodiscard]] Verdict make(const Row& row, std::uint64_t ordinal, Arena& arena,
                             std::span<const Header>& out) {
    out = {};
    if (row.origin->headers.empty() && computed_ == nullptr && !lineage_) return std::nullopt;
    return combine(row, ordinal, arena, out);
  }

 private:
  [[nodiscard]] Verdict combine(const Row& row, std::uint64_t ordinal, Arena& arena,
                                std::span<const Header>& out);
  [[nodiscard]] Verdict add_computed(Value column, Arena& arena);

  const Field* computed_;
  bool lineage_;
  bool keeps_key_schema_;
  bool keeps_value_schema_;
  std::vector<Header> own_;
  std::vector<std::string_view> replaced_;  // sorted
};

}  // namespace weir::runtime
