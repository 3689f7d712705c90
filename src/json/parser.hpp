#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "json/value.hpp"

namespace weir::json {

struct SyntaxError {
  std::size_t offset = 0;  ///< Bytes from the start of the text.
  std::string message;     ///< What is wrong there, such as `expected "," or "}", found "x"`.
};

/// Parses exactly the texts of RFC 8259, within the limits on size and nesting.
/// Numbers of any size pass, since they stay text until someone asks for their value. An escaped
/// lone surrogate reads as U+FFFD.
///
/// Reuse one parser per thread: it allocates only to grow.
class Parser {
 public:
  Parser();
  Parser(Parser&&) noexcept;
  Parser& operator=(Parser&&) noexcept;
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  /// The result borrows from `text`, which needs no padding, and lasts until the next call.
  /// Moving the parser does not invalidate it.
  std::optional<Value> parse(std::string_view text);

  /// Why the last parse failed. The text must still be alive.
  [[nodiscard]] SyntaxError error() const;

 private:
  class Impl;  // keeps simdjson's header out of other files
  std::unique_ptr<Impl> impl_;
};

/// The vector instructions that parsing uses on this CPU, by simdjson's name for them: "haswell".
std::string instruction_set();

}  // namespace weir::json
