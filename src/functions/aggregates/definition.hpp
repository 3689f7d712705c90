#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "functions/aggregate.hpp"
#include "types/packed.hpp"

namespace weir::limits {

/// What one call of an aggregate function keeps for one group. A value takes a byte or more, so the
/// result never has more than record_values.
inline constexpr std::size_t aggregate_state_bytes = 8 * mib;
/// The k of TOPK and the n of LATEST_BY_OFFSET.
inline constexpr std::size_t aggregate_items = 10'000;
/// As in ksqlDB.
inline constexpr std::size_t histogram_entries = 1000;
/// COUNT_DISTINCT estimates beyond this.
inline constexpr std::size_t exact_distinct_values = 512;

}  // namespace weir::limits

/// How an aggregate function is defined. The binder, the reference page and the test of its examples all
/// read this one entry.
namespace weir::functions {

using expr::Frame;

/// A call that is being bound, with its arguments compiled. Each check throws ScriptError.
class AggregateCall {
 public:
  AggregateCall(const expr::Call& call, const AggregateSettings& settings);

  [[nodiscard]] const AggregateSettings& settings() const { return settings_; }
  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  [[nodiscard]] bool is(std::size_t position, TypeKind kind) const { return arguments_[position].is(kind); }

  void require_size(std::size_t least, std::size_t most) const;
  /// The argument's type, which is not that of a bare NULL.
  [[nodiscard]] Type any_type(std::size_t position) const;
  [[nodiscard]] Type type_among(std::size_t position, std::initializer_list<TypeKind> kinds) const;
  void convert(std::size_t position, TypeKind kind);

  /// A constant INT from 1 to limits::aggregate_items.
  [[nodiscard]] std::size_t item_count(std::size_t position) const;
  /// A constant BOOLEAN.
  [[nodiscard]] bool flag(std::size_t position) const;

  [[noreturn]] void refuse(std::string hint = {}) const;

  /// The code of the first `count` arguments.
  std::vector<expr::ExpressionPtr> take_arguments(std::size_t count);

 private:
  [[nodiscard]] Value constant(std::size_t position, TypeKind kind) const;

  const expr::Call& call_;
  const AggregateSettings& settings_;
  std::vector<expr::Operand> arguments_;
};

/// A call over rows, and an expression without calls that has its type and value.
struct AggregateExample {
  std::string_view call;
  /// The column `x` of each row, as the elements of an ARRAY are written.
  std::string_view x;
  std::string_view result;
  /// A second column, if the call needs one.
  std::string_view y;
};

struct AggregateFunction {
  std::string_view name;
  /// Markdown, a sentence or three.
  std::string_view summary;
  /// For the reader, in the notation of Overload::signature.
  std::vector<std::string_view> signatures;
  std::vector<AggregateExample> examples;
  BoundAggregate (*bind)(AggregateCall& call);
};

/// Every one, sorted by name.
std::span<const AggregateFunction> aggregate_functions();

// One for each source file that defines some.
std::vector<AggregateFunction> total_aggregates();
std::vector<AggregateFunction> distinct_count_aggregates();
std::vector<AggregateFunction> collecting_aggregates();
std::vector<AggregateFunction> ranking_aggregates();
std::vector<AggregateFunction> offset_aggregates();

// What the aggregates share as they run.

/// Fails the frame, and gives NULL to return.
Value fail_damaged(Frame& frame);
/// Whether the reader has read all of a sound state. If not, it fails the frame.
bool has_read_all(const packed::Reader& reader, Frame& frame);
/// Fails the frame if a state of this size is beyond the limit.
void check_state_size(std::size_t bytes, Frame& frame);

}  // namespace weir::functions
