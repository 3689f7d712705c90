#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "expr/call.hpp"

/// How a function is defined. The binder, the reference page and the test of its examples all read
/// this one entry.
namespace weir::functions {

using expr::Frame;

/// The values of a call, each converted to its parameter's type. A UNIT is its length in nanoseconds.
using Arguments = std::span<const Value>;

/// Computes one result. It never throws: it calls Frame::fail. It takes memory from the frame's arena,
/// and fails rather than make text beyond limits::record_bytes or items beyond limits::record_values.
using Kernel = Value (*)(Arguments arguments, Frame& frame);

/// A call whose overload has been chosen.
struct Chosen {
  /// One for each argument, converted. Its code gives its type, and its value if that is constant.
  std::span<const expr::Operand> arguments;
  Type result;
};

/// Makes the kernel of one call, for those that depend on a type or that compile a constant pattern.
/// Threads share the kernel. May throw ScriptError.
using BoundKernel = std::function<Value(Arguments arguments, Frame& frame)>;
using KernelMaker = BoundKernel (*)(const Chosen& call);

enum class Nulls : std::uint8_t {
  give_null,  ///< If any argument is NULL, so is the result, and the kernel is not called.
  passed,     ///< The kernel sees them.
};

struct Overload {
  /// `(text STRING, count INT) -> STRING`. Beyond SQL's types: `T`, `K` and `V` stand for any one
  /// type, as in `ARRAY<T>`; `DECIMAL` is any decimal, left as it is; `UNIT` is a word such as DAYS;
  /// and `...` after the last type takes one or more. INT widens to BIGINT and any number to DOUBLE,
  /// STRING is read as a DATE, TIME or TIMESTAMP, and NULL is of any type. The overload that needs the
  /// least widening wins, then the first. A `DECIMAL` result has the type of the first such argument.
  std::string_view signature;
  /// Nothing, where the function has a binder of its own.
  std::variant<std::monostate, Kernel, KernelMaker> code;
  Nulls nulls = Nulls::give_null;
};

/// Compiles a call in a function's own way: for one that takes a lambda, evaluates its arguments only
/// as needed, or has a result whose type a signature cannot state. Throws ScriptError.
using Binder = expr::ExpressionPtr (*)(expr::Call& call);

/// A call, and an expression without calls that has the same type and value. For a table function
/// that is the ARRAY of its rows. `NULL` stands for a NULL of any type.
struct Example {
  std::string_view call;
  /// Empty if it differs from run to run.
  std::string_view result;
};

struct Function {
  std::string_view name;
  /// Markdown, a sentence or three.
  std::string_view summary;
  std::vector<Overload> overloads;
  std::vector<Example> examples;
  /// If set, the overloads only document it.
  Binder binder = nullptr;
  /// It gives an ARRAY, and the query makes a row of each element.
  bool is_table = false;
  /// It may give another result for the same arguments, so it is never computed ahead of time.
  bool is_volatile = false;
};

/// A section of the reference page.
struct Family {
  std::string_view title;
  /// Markdown that holds for all its functions, or empty.
  std::string_view introduction;
  std::vector<Function> functions;
};

}  // namespace weir::functions
