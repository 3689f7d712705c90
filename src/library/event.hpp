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
  /// The row must last while the event is used.
  void begin(const Row& row, Packing packing, Arena& arena) {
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
  [[nodiscard]] Verdict hand_on(Row like, std::size_t key_count, operators::Operator& next,
                                operators::Context& context, std::size_t members = 0);

 private:
  const Row* row_ = nullptr;
  std::vector<std::array<Value, 2>> emitted_;
  std::vector<Value> flat_;
};

}  // namespace weir::library
