#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "base/buffer.hpp"
#include "state/shard.hpp"

namespace weir::operators {

/// The times at which keys hold the watermark back. It has a copy of what it stores, so a change to it must
/// not be taken back while the run goes on.
class Holds {
 public:
  /// The shard must outlive this.
  explicit Holds(state::Shard& shard);

  void move(std::optional<std::int64_t> from, std::optional<std::int64_t> to);
  [[nodiscard]] std::optional<std::int64_t> earliest() const {
    return counts_.empty() ? std::nullopt : std::optional(counts_.begin()->first);
  }

 private:
  void add(std::int64_t time, std::int64_t change);

  state::Shard& shard_;
  std::map<std::int64_t, std::int64_t> counts_;
  Buffer key_;
  Buffer value_;
};

}  // namespace weir::operators
