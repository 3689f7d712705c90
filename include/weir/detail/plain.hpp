#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "weir/detail/mapping.hpp"

/// The quick way to read a struct. It is plain if it has no unexpected null and no long std::string, which
/// one branch finds out. Its usual members are then read with nothing that could throw or allocate, so the
/// compiler leaves out those that a function does not use, and their destructors.
namespace WEIR_NAMESPACE::detail {

/// The engine keeps an INTEGER within 32 bits, so these need no check.
template <class T>
concept EngineInteger = std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// At most ShortText::most if the cell is plain. The size of a number is 0 and that of a null has every bit,
/// so those of several cells are judged together, by their union.
template <class T>
std::size_t bulk_of(Cell cell);

template <class T, std::size_t... Index>
[[gnu::always_inline]] inline std::size_t bulk_of_members(Cell cell, std::index_sequence<Index...> /*all*/) {
  return (bulk_of<FieldType<T, Index>>(cell.cells[Index]) | ... | std::size_t{0});
}

template <class T>
[[gnu::always_inline]] inline std::size_t bulk_of(Cell cell) {
  if constexpr (is_optional<T>) {
    return cell.is_null() ? 0 : bulk_of<typename T::value_type>(cell);
  } else if constexpr (HasFields<T>) {
    return cell.is_null() ? cell.size : bulk_of_members<T>(cell, typename Mapping<T>::Indices());
  } else if constexpr (std::same_as<T, std::string> || std::floating_point<T> || EngineInteger<T>) {
    return cell.size;
  } else {
    return cell.is_null() ? cell.size : 0;
  }
}

template <class T>
void read_plain_into(T& member, Cell cell);

template <class T, std::size_t... Index>
[[gnu::always_inline]] inline void read_plain_members(T& value, Cell cell,
                                                      std::index_sequence<Index...> /*all*/) {
  (read_plain_into(value.*std::get<Index>(Mapping<T>::fields).member, cell.cells[Index]), ...);
}

/// Any other member, such as a std::vector or an unsigned number, is read the general way and may throw.
template <class T>
[[gnu::always_inline]] inline void read_plain_into(T& member, Cell cell) {
  if constexpr (is_optional<T>) {
    member.reset();
    if (!cell.is_null()) read_plain_into(member.emplace(), cell);
  } else if constexpr (HasFields<T>) {
    read_plain_members(member, cell, typename Mapping<T>::Indices());
  } else if constexpr (std::same_as<T, std::string>) {
    ShortText::assign(member, cell.text());
  } else if constexpr (EngineInteger<T>) {
    member = static_cast<T>(cell.integer);
  } else {
    member = Mapping<T>::read(cell);
  }
}

template <class T, class Use>
[[gnu::noinline]] auto with_any_value(const Cell& cell, Use use) {
  return use(read<T>(cell));
}

/// Gives `use` the cell as a T. The general way is a function apart, so that the quick one needs no frame.
template <class T, class Use>
[[gnu::always_inline]] inline auto with_value(const Cell& cell, Use use) {
  if constexpr (HasFields<T>) {
    if (bulk_of<T>(cell) > ShortText::most) [[unlikely]]
      return with_any_value<T>(cell, use);
    T value{};
    read_plain_into(value, cell);
    return use(std::move(value));
  } else {
    return use(read<T>(cell));
  }
}

}  // namespace WEIR_NAMESPACE::detail
