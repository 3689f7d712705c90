#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "expr/call.hpp"

namespace weir::functions {

/// One call of an aggregate function, with its types and constants settled. Immutable, so threads share it.
///
/// Its state is bytes, which are stored data. No bytes are the state of no rows. Each change appends the
/// whole new state to `out`, which does not hold the old one. To refuse a row, it fails the frame.
class Aggregate {
 public:
  struct Input {
    std::span<const Value> arguments;
    /// Grows with each row of a key whose states may be merged. Otherwise it is 0.
    std::int64_t sequence = 0;
  };

  explicit Aggregate(Type type) : type_(std::move(type)) {}
  virtual ~Aggregate() = default;

  [[nodiscard]] const Type& type() const { return type_; }

  virtual void add(std::string_view state, const Input& input, Buffer& out, expr::Frame& frame) const = 0;
  /// Joins two sessions. `earlier` is the one that starts first.
  virtual void merge(std::string_view earlier, std::string_view later, Buffer& out,
                     expr::Frame& frame) const = 0;
  /// It may point into `state` and the frame's arena.
  [[nodiscard]] virtual Value result(std::string_view state, expr::Frame& frame) const = 0;

  /// Whether it can aggregate a table, whose rows change.
  [[nodiscard]] virtual bool can_remove() const { return false; }
  /// Takes back a row that was added. It is called only if can_remove().
  virtual void remove(std::string_view /*state*/, const Input& /*input*/, Buffer& /*out*/,
                      expr::Frame& /*frame*/) const {
    std::unreachable();
  }

 private:
  Type type_;
};

/// What SET can say about aggregates.
struct AggregateSettings {
  std::optional<std::size_t> collect_list_limit;
  std::optional<std::size_t> collect_set_limit;
};

struct BoundAggregate {
  std::shared_ptr<const Aggregate> code;
  /// What to compute of each row for Aggregate::Input. Constants that shape the call are not among them.
  std::vector<expr::ExpressionPtr> arguments;
  /// ksqlDB keeps this call's state in a nested value, and so refuses it where the source is DELIMITED.
  bool has_nested_state = false;
};

/// By upper-case name.
bool is_aggregate(std::string_view name);

/// Compiles the call of an aggregate function. Throws ScriptError.
BoundAggregate bind_aggregate(expr::Call& call, const AggregateSettings& settings);

}  // namespace weir::functions
