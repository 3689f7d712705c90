#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "operators/operator.hpp"
#include "operators/specs.hpp"
#include "types/packed.hpp"

namespace weir::operators {

/// One group of an aggregation, while a row is added to it. Its states lie in the shard, the arena or itself.
class Group {
 public:
  /// The spec must outlive it.
  explicit Group(const Aggregation& spec)
      : spec_(spec), states_(spec.calls.size()), changed_(spec.calls.size()) {}

  /// The latest of its rows'.
  std::int64_t time = 0;
  std::int64_t rows = 0;
  /// A row of it has been given, and not been deleted since.
  bool is_shown = false;

  /// No bytes are a group without rows.
  void read(std::string_view bytes);
  void write(Buffer& out) const;

  /// `arguments` are those of all the calls.
  [[nodiscard]] Verdict add(std::span<const Value> arguments, std::int64_t sequence, Arena& arena);
  [[nodiscard]] Verdict remove(std::span<const Value> arguments, Arena& arena);
  [[nodiscard]] Verdict merge(const Group& later, Arena& arena);
  /// One for each call. They point into the states, and last until the next change.
  [[nodiscard]] Verdict results(std::span<Value> out, Arena& arena) const;
  /// Copies the states into the arena, so that they outlast a change to the shard.
  void detach(Arena& arena);

 private:
  template <class Change>
  Verdict change_each(Arena& arena, Change change);

  const Aggregation& spec_;
  std::vector<std::string_view> states_;
  /// By call. Each change writes to the one that the last did not, since it reads from that.
  std::vector<std::array<Buffer, 2>> changed_;
  std::size_t turn_ = 0;
};

}  // namespace weir::operators
