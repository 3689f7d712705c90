#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "base/limits.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::formats {

/// The fault of one decode or encode. Whoever meets it says what is wrong, and each enclosing step
/// adds itself to the path on the way out. Both give false, to return.
class FaultTrail {
 public:
  bool fail(FaultStage stage, std::string message);
  bool fail_within(std::string_view step);

  /// The fault, with its path at the start of its message.
  [[nodiscard]] Fault take_fault();

 private:
  Fault fault_;
};

/// What the steps of one decode share. A decoder keeps one, and starts it again for each record.
class Reading : public FaultTrail {
 public:
  void start(Arena& arena) {
    arena_ = &arena;
    values_ = 0;
  }

  [[nodiscard]] Arena& arena() const { return *arena_; }

  /// NULLs for the parts of a nested value. Fails once the record has used up its share.
  [[gnu::always_inline]] std::optional<std::span<Value>> room_for(std::size_t count) {
    if (!spend(count)) return std::nullopt;
    return arena_->array<Value>(count);
  }

  /// Counts values against that share, for those that take time to pass over but no bytes.
  bool spend(std::size_t count) {
    if (count > limits::record_values - values_) return fail_too_many();
    values_ += count;
    return true;
  }

 private:
  bool fail_too_many();

  Arena* arena_ = nullptr;
  std::size_t values_ = 0;
};

/// Of a map's items, keeps the last entry for each key, in their order. No key is NULL or nested.
std::span<Value> without_repeated_keys(std::span<Value> items, const Type& key, Arena& arena);

}  // namespace weir::formats
