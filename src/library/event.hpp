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
  /// The row must last while the event is used. Every row has the same packing.
  [[gnu::always_inline]] void show(const Row& row, Packing packing, Arena& arena) {
    row_ = &row;
    memory.arena = &arena;
    if (packing.key_count > 0) key = cell_of(row.columns.front());
    value = cell_of(value_in(row, packing));
  }

  [[nodiscard]] v1::Metadata metadata() const override;

  /// Gives `next` what was emitted, as rows that are otherwise `like` that one. `key_count` is theirs. With
  /// `members`, they are flat, and their values have so many.
  [[gnu::always_inline]] [[nodiscard]] Verdict hand_on(const Row& like, std::size_t key_count,
                                                       operators::Operator& next, operators::Context& context,
                                                       std::size_t members = 0) {
    if (emitted_ == 1) [[likely]] {
      if (members == 0)
        return next.push(row_of(std::span(first_).last(key_count + 1), first_, like), context);
      if (first_.back().cells == &room_[1]) {
        if (key_count > 0) room_.front() = first_.front();
        return next.push(row_of({&room_[1 - key_count], key_count + members}, first_, like), context);
      }
    }
    return hand_on_all(like, key_count, next, context, members);
  }

 private:
  using Emitted = std::array<detail::Cell, 2>;

  void emit_another(detail::Cell new_key, detail::Cell new_value) override;

  /// Made a member at a time. To copy a row that has just been changed would stall the processor.
  [[gnu::always_inline]] static Row row_of(std::span<const detail::Cell> cells, const Emitted& emitted,
                                           const Row& like) {
    return {.columns = values_of(cells),
            .timestamp = like.timestamp,
            .window = like.window,
            .null_key = emitted.front().is_null(),
            .null_value = emitted.back().is_null(),
            .origin = like.origin};
  }
  std::span<const detail::Cell> columns_of(const Emitted& emitted, std::size_t key_count,
                                           std::size_t members);
  [[nodiscard]] Verdict hand_on_all(const Row& like, std::size_t key_count, operators::Operator& next,
                                    operators::Context& context, std::size_t members);

  const Row* row_ = nullptr;
  std::vector<Emitted> others_;
  std::vector<detail::Cell> flat_;
};

}  // namespace weir::library
