#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/arena.hpp"
#include "base/buffer.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

/// Values as weir keeps them in state and in its internal topics. The bytes do not say what type they
/// have. They are stored data: a change to them needs a new format version.
namespace weir::packed {

/// Numbers sort as their bytes do, and small ones are short.
void put_integer(Buffer& out, std::int64_t number);
/// Its length, and the bytes.
void put_text(Buffer& out, std::string_view text);

void put(Buffer& out, Value value, const Type& type);
void put(Buffer& out, std::span<const Value> values, std::span<const Field> columns);

/// Equal keys have equal bytes, no key's bytes begin another's, and scalars but DECIMAL sort as their
/// bytes do. The types hold no MAP.
void put_key(Buffer& out, std::span<const Value> values, std::span<const Field> columns);

/// Reads what the functions above wrote. Bytes that are cut short or malformed give zeros and NULLs from
/// there on, and is_sound() then says so. Text points into the bytes or the arena.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::uint8_t byte();
  std::int64_t integer();
  std::string_view text();
  Value value(const Type& type, Arena& arena) { return read(type, arena, /*is_key=*/false); }
  /// Passes over a value, and gives its bytes.
  std::string_view skip(const Type& type);
  void values(std::span<const Field> columns, std::span<Value> out, Arena& arena);
  void key(std::span<const Field> columns, std::span<Value> out, Arena& arena);

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool is_sound() const { return is_sound_; }

 private:
  std::string_view take(std::size_t count);
  std::int64_t integer_after(std::uint8_t head);
  std::string_view terminated_text(Arena& arena);
  Value read(const Type& type, Arena& arena, bool is_key);
  Value read_items(const Type& type, std::int64_t count, Arena& arena, bool is_key);
  bool can_hold(const Type& type, std::int64_t count);
  Value fail();

  std::string_view rest_;
  bool is_sound_ = true;
};

/// For a type that is a number or a struct of a few, as the state of a program's aggregate mostly is. The
/// bytes are those above, but what the type says is found out once.
class Numbers {
 public:
  static constexpr std::size_t most = 6;
  /// Nothing for any other type.
  static std::optional<Numbers> of(const Type& type);

  void put(Buffer& out, Value value) const;
  /// A struct's members go into `room`. NULL if there is a NULL among them, or the bytes are malformed: a
  /// Reader then says which.
  [[nodiscard]] Value read(std::string_view bytes, std::span<Value, most> room) const;

 private:
  bool is_struct_ = false;
  std::size_t count_ = 0;
  std::array<bool, most> is_double_{};
};

}  // namespace weir::packed
