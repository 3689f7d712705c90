#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "functions/function.hpp"

/// What the functions of text share.
namespace weir::functions {

bool is_ascii(std::string_view text);

/// Where the character after the first `count` begins, or the size if there are no more.
std::size_t offset_after(std::string_view text, std::size_t count);

/// As string_view::find, but in linear time whatever the two hold.
std::size_t find_bytes(std::string_view text, std::string_view wanted, std::size_t from = 0);

/// The value of a hexadecimal digit, or -1.
int hex_value(char digit);
/// The value of up to seven hexadecimal digits, or -1.
int hex_value(std::string_view digits);

/// Appends bytes as UTF-8, with U+FFFD for each sequence that is not.
void append_as_utf8(std::string& out, std::string_view bytes);

/// The thread's buffer for putting a result together, emptied. A kernel runs no other kernel, so it
/// has the buffer to itself.
std::string& scratch_text();

/// Whoever makes text that can outgrow its input many times over checks this as it goes.
inline bool is_too_long(std::string_view text) { return text.size() > limits::record_bytes; }
Value fail_too_long(Frame& frame);

/// A copy in the arena, or a failure if the text is too long.
Value keep_text(std::string_view text, Frame& frame);

/// Gathers the items of an ARRAY or MAP whose size is not known ahead, in the thread's buffer.
class Gatherer {
 public:
  explicit Gatherer(Frame& frame);

  /// False, with the frame failed, if there are too many.
  bool add(Value item);
  bool add(std::string_view text) { return add(Value::of_text(text)); }
  void drop_empty_tail();

  /// NULL if the frame has failed.
  [[nodiscard]] Value array() const;
  /// The items are keys, which are text, and values in turn. A repeated key keeps its first place
  /// and its last value.
  [[nodiscard]] Value map();

 private:
  Frame& frame_;
  std::vector<Value>& items_;
};

}  // namespace weir::functions
