#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace weir {

/// Ends a run. Bad data never throws: it becomes a Fault and then a dead letter.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {})
      : std::runtime_error(message), hint_(std::move(hint)) {}

  /// What the user can do about it, or empty.
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  std::string hint_;
};

/// The world failed: a missing file, a full disk, a broker that refuses. Exit status 1.
class RunError : public Error {
 public:
  using Error::Error;
};

/// The request is wrong: flags, a script, a schema. Exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A byte range of a script.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// A mistake at a place in a script.
class ScriptError : public UsageError {
 public:
  ScriptError(Span span, const std::string& message, std::string hint = {})
      : UsageError(message, std::move(hint)), span_(span) {}

  [[nodiscard]] Span span() const { return span_; }

 private:
  Span span_;
};

/// The system's words for an errno value, such as "No space left on device".
std::string describe_errno(int code);

}  // namespace weir
