#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "library/cells.hpp"
#include "operators/operator.hpp"

namespace weir::library {

/// A row as a program's code meets it, and what that code makes of it.
class RowEvent final
    : public detail::Event {  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final
 public:
  /// The row must last while the event is used.
  [[gnu::always_inline]] void begin(const Row& row, Packing packing, Arena& arena) {
    row_ = &row;
    key = cell_of(key_in(row, packing));
    value = cell_of(value_in(row, packing));
    memory = &memory_of(arena);
    passes = false;
    way = 0;
    emitted_.clear();
  }

  [[nodiscard]] v1::Metadata metadata() const override;
  void emit(detail::Cell new_key, detail::Cell new_value) override;

  /// Gives `next` what was emitted, as rows that are otherwise `like` that one. `key_count` is theirs. With
  /// `members`, they are flat, and their values have so many.
  [[nodiscard]] Verdict hand_on(const Row& like, std::size_t key_count, operators::Operator& next,
                                operators::Context& context, std::size_t members = 0) {
    if (emitted_.size() != 1) return hand_on_all(like, key_count, next, context, members);
    return next.push(row_of(emitted_.front(), like, key_count, members), context);
  }

 private:
  using Emitted = std::array<Value, 2>;

  /// Made a member at a time. To copy a row that has just been changed would stall the processor.
  [[gnu::always_inline]] Row row_of(const Emitted& columns, const Row& like, std::size_t key_count,
                                    std::size_t members) {
    const Value& whole = columns.back();
    const Value* first = columns.data() + (1 - key_count);
    if (members > 0)
      first = key_count == 0 && !whole.is_null() ? whole.as_items().data()
                                                 : flattened(columns, key_count, members);
    return {.columns = {first, key_count + std::max<std::size_t>(members, 1)},
            .timestamp = like.timestamp,
            .window = like.window,
            .null_key = columns.front().is_null(),
            .null_value = whole.is_null(),
            .origin = like.origin};
  }
  const Value* flattened(const Emitted& columns, std::size_t key_count, std::size_t members);
  [[nodiscard]] Verdict hand_on_all(const Row& like, std::size_t key_count, operators::Operator& next,
                                    operators::Context& context, std::size_t members);

  const Row* row_ = nullptr;
  std::vector<Emitted> emitted_;
  std::vector<Value> flat_;
};

}  // namespace weir::library
