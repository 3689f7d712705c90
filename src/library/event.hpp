#pragma once

#include <array>
#include <vector>

#include "library/cells.hpp"
#include "operators/operator.hpp"

namespace weir::library {

/// A row as a program's code meets it, and what that code makes of it.
class RowEvent final
    : public detail::Event {  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final
 public:
  /// For code that only looks. The row must last while the event is used. Every row has the same packing.
  [[gnu::always_inline]] void show(const Row& row, Packing packing, Arena& arena) {
    row_ = &row;
    memory.arena = &arena;
    if (packing.key_count > 0) key = cell_of(row.columns.front());
    value = cell_of(value_in(row, packing));
  }
  /// After show(), for code that may make values and emit them. What was made of the last row is gone.
  [[gnu::always_inline]] void make_room(const Row& shown) {
    memory.at_hand = at_hand_;
    memory.given = cells_of(shown.columns);
    emitted_ = 0;
  }

  [[nodiscard]] v1::Metadata metadata() const override;

  /// Gives `next` what was emitted, as rows that are otherwise `like` that one. `key_count` is theirs. With
  /// `members`, they are flat, and their values have so many.
  [[nodiscard]] Verdict hand_on(const Row& like, std::size_t key_count, operators::Operator& next,
                                operators::Context& context, std::size_t members = 0) {
    if (emitted_ != 1)
      return emitted_ == 0 ? Verdict() : hand_on_all(like, key_count, next, context, members);
    return next.push(row_of(first_, like, key_count, members), context);
  }

 private:
  using Emitted = std::array<detail::Cell, 2>;

  void emit_another(detail::Cell new_key, detail::Cell new_value) override;

  /// Made a member at a time. To copy a row that has just been changed would stall the processor.
  [[gnu::always_inline]] Row row_of(const Emitted& columns, const Row& like, std::size_t key_count,
                                    std::size_t members) {
    const detail::Cell& whole = columns.back();
    std::span<const detail::Cell> cells;
    if (members == 0) {
      cells = std::span(columns).last(key_count + 1);
    } else {
      cells = key_count == 0 && !whole.is_null() ? std::span(whole.cells, members)
                                                 : flattened(columns, key_count, members);
    }
    return {.columns = values_of(cells),
            .timestamp = like.timestamp,
            .window = like.window,
            .null_key = columns.front().is_null(),
            .null_value = whole.is_null(),
            .origin = like.origin};
  }
  std::span<const detail::Cell> flattened(const Emitted& columns, std::size_t key_count, std::size_t members);
  [[nodiscard]] Verdict hand_on_all(const Row& like, std::size_t key_count, operators::Operator& next,
                                    operators::Context& context, std::size_t members);

  const Row* row_ = nullptr;
  std::array<detail::Cell, 16> at_hand_;
  std::vector<Emitted> others_;
  std::vector<detail::Cell> flat_;
};

}  // namespace weir::library
