#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "functions/function.hpp"

namespace weir::functions {

/// A compiled regular expression in Java's syntax. Threads share it.
class Regex {
 public:
  static constexpr std::size_t cache_size = 64;
  static std::expected<Regex, std::string> compile(std::string_view source);

  /// Without group 0, the whole match.
  [[nodiscard]] std::size_t groups() const;
  [[nodiscard]] std::optional<std::size_t> group_named(std::string_view name) const;

 private:
  friend class Matcher;
  struct Engines;

  std::shared_ptr<const Engines> engines_;
};

/// Finds the matches in one text, in order, as Java's Matcher.find does.
class Matcher {
 public:
  /// Groups beyond `last_group` are not looked for, which is faster.
  Matcher(const Regex& regex, std::string_view text, std::size_t last_group, Frame& frame);

  /// False when there are no more, and when a limit fails the frame.
  bool next();

  [[nodiscard]] std::size_t start() const {
    return static_cast<std::size_t>(groups_[0].data() - text_.data());
  }
  [[nodiscard]] std::size_t end() const { return start() + groups_[0].size(); }
  /// NULL if the group took no part in the match.
  [[nodiscard]] Value group(std::size_t number) const {
    return groups_[number].data() == nullptr ? Value() : Value::of_text(groups_[number]);
  }

 private:
  bool backtrack();

  const Regex::Engines& engines_;
  std::string_view text_;
  Frame& frame_;
  std::span<std::string_view> groups_;
  bool linear_;
  std::size_t from_ = 0;
  std::int64_t steps_left_;
};

}  // namespace weir::functions
