#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/cells.hpp"
#include "weir/fields.hpp"
#include "weir/types.hpp"

namespace WEIR_NAMESPACE::detail {

template <class>
inline constexpr bool never = false;

/// Each type that weir knows has a schema(), a read() of a cell that is not null, and a write().
template <class T>
struct Mapping {
  static_assert(never<T>,
                "weir: this type has no serde. Describe a struct with WEIR_FIELDS(Type, member, ...)");
  // These keep the message above from being buried under others.
  static Schema schema();
  static T read(Cell cell);
  static Cell write(const T& value, Memory& memory);
};

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;
template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;
template <class T>
inline constexpr bool is_variant = false;
template <class... T>
inline constexpr bool is_variant<std::variant<T...>> = true;

template <class T>
Schema schema_of(std::string name = {}) {
  Schema schema = Mapping<T>::schema();
  schema.name = std::move(name);
  return schema;
}

/// Reading is always inlined, so that the compiler can leave out the members that a function does not use.
template <class T>
[[gnu::always_inline]] inline T read(Cell cell) {
  if (cell.is_null()) [[unlikely]] {
    if constexpr (is_optional<T> || std::same_as<T, NoKey>) {
      return T();
    } else {
      throw UnexpectedNull();
    }
  }
  return Mapping<T>::read(cell);
}

template <class T>
[[gnu::always_inline]] inline Cell write(const T& value, Memory& memory) {
  return Mapping<T>::write(value, memory);
}

/// What a stream holds when a function gives a T.
template <class T>
using Held = std::conditional_t<std::same_as<std::decay_t<T>, const char*> ||
                                    std::same_as<std::decay_t<T>, std::string_view>,
                                std::string, std::decay_t<T>>;

template <>
struct Mapping<NoKey> {
  static Schema schema() { return {.is_optional = true}; }
  static NoKey read(Cell /*cell*/) { return {}; }
  static Cell write(NoKey /*value*/, Memory& /*memory*/) { return {}; }
};

template <>
struct Mapping<bool> {
  static Schema schema() { return {.kind = Schema::Kind::boolean}; }
  static bool read(Cell cell) { return cell.integer != 0; }
  static Cell write(bool value, Memory& /*memory*/) { return Cell::of_integer(value ? 1 : 0); }
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_integer(std::int64_t number) {
  refuse_number(std::to_string(number), "its C++ type");
}

template <std::integral T>
  requires(!std::same_as<T, char> && sizeof(T) <= sizeof(std::int64_t))
struct Mapping<T> {
  static constexpr bool is_small =
      std::numeric_limits<T>::digits <= std::numeric_limits<std::int32_t>::digits;
  static Schema schema() { return {.kind = is_small ? Schema::Kind::int32 : Schema::Kind::int64}; }
  static T read(Cell cell) {
    if (!std::in_range<T>(cell.integer)) refuse_integer(cell.integer);
    return static_cast<T>(cell.integer);
  }
  static Cell write(T value, Memory& /*memory*/) {
    if (!std::in_range<std::int64_t>(value))
      refuse_number(std::to_string(value), "a signed number of 64 bits");
    return Cell::of_integer(static_cast<std::int64_t>(value));
  }
};

template <std::floating_point T>
  requires(sizeof(T) <= sizeof(double))
struct Mapping<T> {
  static Schema schema() { return {.kind = Schema::Kind::real}; }
  static T read(Cell cell) { return static_cast<T>(cell.real); }
  static Cell write(T value, Memory& /*memory*/) { return Cell::of_real(value); }
};

template <int Precision, int Scale>
struct Mapping<Decimal<Precision, Scale>> {
  static Schema schema() { return {.kind = Schema::Kind::decimal, .precision = Precision, .scale = Scale}; }
  static Decimal<Precision, Scale> read(Cell cell) { return {units_of(cell, Scale)}; }
  static Cell write(Decimal<Precision, Scale> value, Memory& memory) {
    return make_decimal(memory, value.units, Precision, Scale);
  }
};

template <class T>
  requires std::same_as<T, std::string> || std::same_as<T, std::string_view>
struct Mapping<T> {
  static Schema schema() { return {.kind = Schema::Kind::string}; }
  static T read(Cell cell) { return T(cell.text()); }
  /// A stream of std::string also takes the views and the literals that a function gives.
  template <class Text>
  [[gnu::always_inline]] static Cell write(const Text& value, Memory& memory) {
    if constexpr (std::same_as<Text, std::string>) {
      return make_string(memory, value);
    } else {
      return borrow_string(memory, value);
    }
  }
};

template <>
struct Mapping<Bytes> {
  static Schema schema() { return {.kind = Schema::Kind::bytes}; }
  static Bytes read(Cell cell) { return {std::string(cell.text())}; }
  static Cell write(const Bytes& value, Memory& memory) { return make_bytes(memory, value.data); }
};

template <>
struct Mapping<Timestamp> {
  static Schema schema() { return {.kind = Schema::Kind::timestamp}; }
  static Timestamp read(Cell cell) { return Timestamp(Duration(cell.integer)); }
  static Cell write(Timestamp value, Memory& /*memory*/) {
    return Cell::of_integer(value.time_since_epoch().count());
  }
};

template <>
struct Mapping<Date> {
  static Schema schema() { return {.kind = Schema::Kind::date}; }
  static Date read(Cell cell) { return Date(std::chrono::days(cell.integer)); }
  static Cell write(Date value, Memory& /*memory*/) {
    const std::int64_t days = value.time_since_epoch().count();
    if (!std::in_range<std::int32_t>(days)) refuse_number(std::to_string(days), "the days of a date");
    return Cell::of_integer(days);
  }
};

template <class T>
struct Mapping<std::optional<T>> {
  static Schema schema() {
    Schema inner = Mapping<T>::schema();
    inner.is_optional = true;
    return inner;
  }
  static std::optional<T> read(Cell cell) { return Mapping<T>::read(cell); }
  static Cell write(const std::optional<T>& value, Memory& memory) {
    return value ? Mapping<T>::write(*value, memory) : Cell();
  }
};

template <class T>
struct Mapping<std::vector<T>> {
  static Schema schema() { return {.kind = Schema::Kind::array, .members = {schema_of<T>()}}; }
  static std::vector<T> read(Cell cell) {
    std::vector<T> elements;
    elements.reserve(cell.size);
    for (const Cell& item : cell.items()) elements.push_back(detail::read<T>(item));
    return elements;
  }
  static Cell write(const std::vector<T>& elements, Memory& memory) {
    const std::span<Cell> items = make_cells(memory, elements.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = Mapping<T>::write(elements[i], memory);
    return Cell::of_items(items);
  }
};

template <class T>
struct Mapping<std::map<std::string, T>> {
  static Schema schema() {
    return {.kind = Schema::Kind::map, .members = {schema_of<std::string>(), schema_of<T>()}};
  }
  static std::map<std::string, T> read(Cell cell) {
    std::map<std::string, T> entries;
    for (std::size_t i = 0; i < cell.size; i += 2)
      entries.emplace(detail::read<std::string>(cell.items()[i]), detail::read<T>(cell.items()[i + 1]));
    return entries;
  }
  static Cell write(const std::map<std::string, T>& entries, Memory& memory) {
    const std::span<Cell> items = make_cells(memory, 2 * entries.size());
    auto item = items.begin();
    for (const auto& [key, value] : entries) {
      *item++ = make_string(memory, key);
      *item++ = Mapping<T>::write(value, memory);
    }
    return Cell::of_items(items);
  }
};

/// Outranks the function of a base, with which a struct would lose the members that it adds.
template <class T>
void weir_fields(const T* none) = delete;

template <class T>
concept HasFields = requires(const T* none) { weir_fields(none); };

template <class T>
[[gnu::always_inline]] inline void read_into(T& member, Cell cell) {
  if constexpr (std::same_as<T, std::string>) {
    const auto text = detail::read<std::string_view>(cell);
    if (text.size() <= ShortText::most) return ShortText::assign(member, text);
    member.assign(text.data(), text.size());
  } else if constexpr (HasFields<T>) {
    if (cell.is_null()) throw UnexpectedNull();
    Mapping<T>::read_members(member, cell, typename Mapping<T>::Indices());
  } else {
    member = detail::read<T>(cell);
  }
}

template <HasFields T>
struct Mapping<T> {
  static_assert(std::default_initializable<T>, "weir: a struct needs a default constructor");
  static constexpr auto fields = weir_fields(static_cast<const T*>(nullptr));
  using Indices = std::make_index_sequence<std::tuple_size_v<decltype(fields)>>;

  template <class F>
  using MemberOf = std::remove_cvref_t<decltype(std::declval<T&>().*(std::declval<F>().member))>;

  static Schema schema() {
    return std::apply(
        []<class... F>(const F&... each) {
          return Schema{.kind = Schema::Kind::structure, .members = {schema_of<MemberOf<F>>(each.name)...}};
        },
        fields);
  }
  [[gnu::always_inline]] static T read(Cell cell) {
    T value{};
    read_members(value, cell, Indices());
    return value;
  }
  template <std::size_t... Index>
  [[gnu::always_inline]] static void read_members(T& value, Cell cell,
                                                  std::index_sequence<Index...> /*all*/) {
    (read_into(value.*std::get<Index>(fields).member, cell.cells[Index]), ...);
  }
  [[gnu::always_inline]] static Cell write(const T& value, Memory& memory) {
    return write_members(value, memory, Indices());
  }
  template <std::size_t... Index>
  [[gnu::always_inline]] static Cell write_members(const T& value, Memory& memory,
                                                   std::index_sequence<Index...> /*all*/) {
    const std::span<Cell> items = make_cells(memory, sizeof...(Index));
    ((items[Index] = detail::write(value.*std::get<Index>(fields).member, memory)), ...);
    return Cell::of_items(items);
  }
};

template <class... T>
struct Mapping<std::variant<T...>> {
  using Variant = std::variant<T...>;

  static Schema schema() {
    std::size_t number = 0;
    return {.kind = Schema::Kind::variant, .members = {schema_of<T>("type_" + std::to_string(number++))...}};
  }
  template <std::size_t Index = 0>
  static Variant read(Cell cell) {
    if constexpr (Index + 1 < sizeof...(T)) {
      if (cell.items()[Index].is_null()) return read<Index + 1>(cell);
    }
    return Variant(std::in_place_index<Index>,
                   detail::read<std::variant_alternative_t<Index, Variant>>(cell.items()[Index]));
  }
  static Cell write(const Variant& value, Memory& memory) {
    const std::span<Cell> items = make_cells(memory, sizeof...(T));
    const Cell held = std::visit([&](const auto& one) { return detail::write(one, memory); }, value);
    std::ranges::fill(items, Cell());
    items[value.index()] = held;
    return Cell::of_items(items);
  }
};

template <HasFields T, std::size_t Index>
using FieldType = typename Mapping<T>::template MemberOf<decltype(std::get<Index>(Mapping<T>::fields))>;

/// Whether a value may point at text that it does not own.
template <class T>
inline constexpr bool holds_view = std::same_as<T, std::string_view>;
/// An optional, a vector, a map or a variant.
template <template <class...> class Holder, class... T>
  requires(!HasFields<Holder<T...>> && !std::same_as<Holder<T...>, std::string_view>)
inline constexpr bool holds_view<Holder<T...>> = (holds_view<T> || ...);
template <HasFields T>
inline constexpr bool holds_view<T> = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return (holds_view<FieldType<T, Index>> || ...);
}(typename Mapping<T>::Indices());

}  // namespace WEIR_NAMESPACE::detail
