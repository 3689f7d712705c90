#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>

#include "jsonschema/budget.hpp"

namespace weir::jsonschema {

/// A compiled ECMA-262 regular expression. Threads may share it.
class Pattern {
 public:
  enum class Match : std::uint8_t { no, yes, out_of_steps, out_of_memory };

  /// Memory for backtracking, which belongs to one thread.
  struct Scratch;

  /// Borrows `source`. The error says what is wrong with it.
  static std::expected<Pattern, std::string> compile(std::string_view source);

  /// Whether it matches anywhere in UTF-8 `text`. Makes the scratch memory when it is first needed.
  Match search(std::string_view text, Budget& budget, std::shared_ptr<Scratch>& scratch) const;

  [[nodiscard]] std::string_view source() const { return source_; }

 private:
  struct Engine;  // keeps the headers of RE2 and PCRE2 out of other files
  Pattern(std::string_view source, std::shared_ptr<const Engine> engine)
      : source_(source), engine_(std::move(engine)) {}

  std::string_view source_;
  std::shared_ptr<const Engine> engine_;
};

}  // namespace weir::jsonschema
