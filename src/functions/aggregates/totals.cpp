#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "functions/aggregates/adder.hpp"
#include "functions/aggregates/definition.hpp"

/// Aggregates whose state is a few numbers. Floating-point steps come in ksqlDB's order, so that results
/// agree to the last digit.
namespace weir::functions {
namespace {

using Arguments = std::span<const Value>;
using packed::Reader;

/// Runs a rule, which says how its State starts, is read, written, changed by a row, merged and shown.
/// The rule never sees a row that has a NULL argument.
template <class Rule>
class Total final : public Aggregate {
 public:
  Total(Type type, Rule rule) : Aggregate(std::move(type)), rule_(std::move(rule)) {}

  void add(std::string_view state, const Input& input, Buffer& out, Frame& frame) const override {
    change(state, input.arguments, Sign::plus, out, frame);
  }

  [[nodiscard]] bool can_remove() const override { return true; }
  void remove(std::string_view state, const Input& input, Buffer& out, Frame& frame) const override {
    change(state, input.arguments, Sign::minus, out, frame);
  }

  void merge(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const override {
    rule_.write(out, rule_.merged(read(earlier, frame), read(later, frame), frame));
  }

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    return rule_.result(read(state, frame));
  }

 private:
  Rule::State read(std::string_view bytes, Frame& frame) const {
    if (bytes.empty()) return rule_.start(frame);
    Reader reader(bytes);
    const typename Rule::State state = rule_.read(reader, frame);
    return has_read_all(reader, frame) ? state : rule_.start(frame);
  }

  void change(std::string_view state, Arguments arguments, Sign sign, Buffer& out, Frame& frame) const {
    if (std::ranges::any_of(arguments, &Value::is_null)) {
      out += state;
    } else {
      rule_.write(out, rule_.changed(read(state, frame), arguments, sign, frame));
    }
  }

  Rule rule_;
};

struct Count {
  using State = std::int64_t;

  static State start(Frame& /*frame*/) { return 0; }
  static State read(Reader& reader, Frame& /*frame*/) { return reader.integer(); }
  static void write(Buffer& out, State count) { packed::put_integer(out, count); }
  static State changed(State count, Arguments /*arguments*/, Sign sign, Frame& /*frame*/) {
    return wrapped_sum(count, 1, sign);
  }
  static State merged(State a, State b, Frame& /*frame*/) { return wrapped_sum(a, b); }
  static Value result(State count) { return Value::of_integer(count); }
};

struct Sum {
  using State = Value;

  Adder adder;
  bool takes_arrays = false;

  State start(Frame& frame) const { return adder.zero(frame.arena); }
  State read(Reader& reader, Frame& frame) const { return adder.read(reader, frame); }
  void write(Buffer& out, State sum) const { adder.write(out, sum); }
  State changed(State sum, Arguments arguments, Sign sign, Frame& frame) const {
    return adder.sum(sum, takes_arrays ? sum_of(arguments[0].as_items(), frame) : arguments[0], sign, frame);
  }
  State merged(State a, State b, Frame& frame) const { return adder.sum(a, b, Sign::plus, frame); }
  static Value result(State sum) { return sum; }

  Value sum_of(std::span<const Value> elements, Frame& frame) const {
    Value sum = start(frame);
    for (const Value element : elements) {
      if (!element.is_null()) sum = adder.sum(sum, element, Sign::plus, frame);
    }
    return sum;
  }
};

struct Average {
  struct State {
    std::int64_t count = 0;
    Value sum;
  };

  Adder adder;

  State start(Frame& frame) const { return {0, adder.zero(frame.arena)}; }
  State read(Reader& reader, Frame& frame) const { return {reader.integer(), adder.read(reader, frame)}; }
  void write(Buffer& out, const State& state) const {
    packed::put_integer(out, state.count);
    adder.write(out, state.sum);
  }
  State changed(const State& state, Arguments arguments, Sign sign, Frame& frame) const {
    return {wrapped_sum(state.count, 1, sign), adder.sum(state.sum, arguments[0], sign, frame)};
  }
  State merged(const State& a, const State& b, Frame& frame) const {
    return {wrapped_sum(a.count, b.count), adder.sum(a.sum, b.sum, Sign::plus, frame)};
  }
  [[nodiscard]] Value result(const State& state) const {
    return Value::of_double(state.count == 0 ? 0
                                             : adder.to_double(state.sum) / static_cast<double>(state.count));
  }
};

/// By the updating formula of Youngs and Cramer.
struct Spread {
  struct State {
    Average::State mean;
    /// Of the distances from the mean.
    double squares = 0;
  };

  Average average;
  bool takes_root = false;
  Adder doubles{Type(TypeKind::double_precision)};

  State start(Frame& frame) const { return {average.start(frame), 0}; }
  State read(Reader& reader, Frame& frame) const {
    return {average.read(reader, frame), doubles.read(reader, frame).as_double()};
  }
  void write(Buffer& out, const State& state) const {
    average.write(out, state.mean);
    doubles.write(out, Value::of_double(state.squares));
  }

  State changed(const State& state, Arguments arguments, Sign sign, Frame& frame) const {
    State next{average.changed(state.mean, arguments, sign, frame), state.squares};
    if (state.mean.count > 0 && next.mean.count > 0) {
      const double distance = scaled_distance(state.mean, arguments[0], frame);
      const double weight = static_cast<double>(state.mean.count) * static_cast<double>(next.mean.count);
      next.squares += static_cast<int>(sign) * (distance * distance / weight);
    }
    return next;
  }

  State merged(const State& a, const State& b, Frame& frame) const {
    State both{average.merged(a.mean, b.mean, frame), a.squares + b.squares};
    if (a.mean.count > 0 && b.mean.count > 0) {
      const double distance = average.result(a.mean).as_double() - average.result(b.mean).as_double();
      const double weight = static_cast<double>(a.mean.count) * static_cast<double>(b.mean.count);
      both.squares += weight * distance * distance / static_cast<double>(both.mean.count);
    }
    return both;
  }

  [[nodiscard]] Value result(const State& state) const {
    // Taking rows back can leave a rounding error below zero.
    if (state.mean.count < 2 || state.squares < 0) return Value::of_double(0);
    const double variance = state.squares / static_cast<double>(state.mean.count - 1);
    return Value::of_double(takes_root ? std::sqrt(variance) : variance);
  }

  /// How far a number is from the mean, times the count.
  double scaled_distance(const Average::State& mean, Value number, Frame& frame) const {
    const Value sum = average.adder.sum(mean.sum, number, Sign::plus, frame);
    const std::uint64_t count = static_cast<std::uint64_t>(mean.count) + 1;
    if (average.adder.type().is(TypeKind::double_precision))
      return (number.as_double() * static_cast<double>(count)) - sum.as_double();
    const auto product = static_cast<std::int64_t>(static_cast<std::uint64_t>(number.as_integer()) * count);
    return static_cast<double>(wrapped_sum(product, sum.as_integer(), Sign::minus));
  }
};

struct Correlation {
  struct State {
    std::int64_t count = 0;
    /// Of x, y, x * x, y * y and x * y.
    std::array<double, 5> sums{};
  };

  Adder doubles{Type(TypeKind::double_precision)};

  static State start(Frame& /*frame*/) { return {}; }
  State read(Reader& reader, Frame& frame) const {
    State state{.count = reader.integer()};
    for (double& sum : state.sums) sum = doubles.read(reader, frame).as_double();
    return state;
  }
  void write(Buffer& out, const State& state) const {
    packed::put_integer(out, state.count);
    for (const double sum : state.sums) doubles.write(out, Value::of_double(sum));
  }
  static State changed(const State& state, Arguments arguments, Sign sign, Frame& frame) {
    const double x = arguments[0].as_double();
    const double y = arguments[1].as_double();
    State row{static_cast<int>(sign), {x, y, x * x, y * y, x * y}};
    for (double& term : row.sums) term *= static_cast<int>(sign);
    return merged(state, row, frame);
  }
  static State merged(State a, const State& b, Frame& /*frame*/) {
    a.count = wrapped_sum(a.count, b.count);
    for (std::size_t i = 0; i < a.sums.size(); ++i) a.sums[i] += b.sums[i];
    return a;
  }
  static Value result(const State& state) {
    const auto n = static_cast<double>(state.count);
    const auto [x, y, xx, yy, xy] = state.sums;
    return Value::of_double(((n * xy) - (x * y)) / std::sqrt(((n * xx) - (x * x)) * ((n * yy) - (y * y))));
  }
};

template <class Rule>
BoundAggregate bind_total(AggregateCall& call, const Type& type, Rule rule, bool has_nested_state) {
  return {.code = std::make_shared<Total<Rule>>(type, std::move(rule)),
          .arguments = call.take_arguments(call.size()),
          .has_nested_state = has_nested_state};
}

Type number_at(const AggregateCall& call, std::size_t position) {
  return call.type_among(
      position, {TypeKind::integer, TypeKind::bigint, TypeKind::double_precision, TypeKind::decimal});
}

BoundAggregate bind_count(AggregateCall& call) {
  call.require_size(0, 1);
  return bind_total(call, Type(TypeKind::bigint), Count(), /*has_nested_state=*/false);
}

BoundAggregate bind_sum(AggregateCall& call) {
  call.require_size(1, 1);
  const Type type = number_at(call, 0);
  return bind_total(call, type, Sum{.adder = Adder(type)}, /*has_nested_state=*/false);
}

BoundAggregate bind_sum_list(AggregateCall& call) {
  call.require_size(1, 1);
  const Type array = call.any_type(0);
  if (!array.is(TypeKind::array)) call.refuse();
  const Type& type = array.element();
  if (!type.is_numeric() || type.is(TypeKind::decimal)) call.refuse();
  return bind_total(call, type, Sum{.adder = Adder(type), .takes_arrays = true}, /*has_nested_state=*/false);
}

Average average_of(AggregateCall& call) {
  call.require_size(1, 1);
  if (number_at(call, 0).is(TypeKind::decimal)) call.convert(0, TypeKind::double_precision);
  return {Adder(call.any_type(0))};
}

BoundAggregate bind_average(AggregateCall& call) {
  return bind_total(call, Type(TypeKind::double_precision), average_of(call), /*has_nested_state=*/true);
}

template <bool TakesRoot>
BoundAggregate bind_spread(AggregateCall& call) {
  return bind_total(call, Type(TypeKind::double_precision),
                    Spread{.average = average_of(call), .takes_root = TakesRoot}, /*has_nested_state=*/true);
}

BoundAggregate bind_correlation(AggregateCall& call) {
  call.require_size(2, 2);
  if (!call.any_type(0).is_numeric() || !call.any_type(1).is_numeric()) call.refuse();
  call.convert(0, TypeKind::double_precision);
  call.convert(1, TypeKind::double_precision);
  return bind_total(call, Type(TypeKind::double_precision), Correlation(), /*has_nested_state=*/true);
}

}  // namespace

std::vector<AggregateFunction> total_aggregates() {
  const std::vector<std::string_view> number_to_double = {"(x INT) -> DOUBLE", "(x BIGINT) -> DOUBLE",
                                                          "(x DOUBLE) -> DOUBLE"};
  return {
      {.name = "COUNT",
       .summary = "The number of rows, or of those where `x` is not NULL. `COUNT()` is `COUNT(*)`.",
       .signatures = {"(*) -> BIGINT", "(x T) -> BIGINT"},
       .examples = {{"COUNT(*)", "'a', NULL, 'a'", "CAST(3 AS BIGINT)"},
                    {"COUNT(x)", "'a', NULL, 'a'", "CAST(2 AS BIGINT)"}},
       .bind = bind_count},
      {.name = "SUM",
       .summary =
           "The sum, which is 0 if there are no values. It has the type of `x`: an integer wraps around, "
           "and a `DECIMAL` that no longer fits fails. `CAST` to a wider type to make room.",
       .signatures = {"(x INT) -> INT", "(x BIGINT) -> BIGINT", "(x DOUBLE) -> DOUBLE",
                      "(x DECIMAL) -> DECIMAL"},
       .examples = {{"SUM(x)", "4, NULL, 5", "9"},
                    {"SUM(x)", "2147483647, 1", "-2147483648"},
                    {"SUM(CAST(x AS DECIMAL(4, 2)))", "9.25, 1.25", "10.50"}},
       .bind = bind_sum},
      {.name = "SUM_LIST",
       .summary = "The sum of the elements of all the arrays, as `SUM` makes it.",
       .signatures = {"(x ARRAY<INT>) -> INT", "(x ARRAY<BIGINT>) -> BIGINT", "(x ARRAY<DOUBLE>) -> DOUBLE"},
       .examples = {{"SUM_LIST(x)", "ARRAY[1, 2], NULL, ARRAY[NULL, 4]", "7"}},
       .bind = bind_sum_list},
      {.name = "AVG",
       .summary =
           "The mean, or 0 if there are no values. As in ksqlDB, the sum behind it has the type of `x`, "
           "so an integer sum wraps around. `CAST` an `INT` to `BIGINT` if its sum may pass two billion.",
       .signatures = number_to_double,
       .examples = {{"AVG(x)", "1, NULL, 4", "2.5E0"}},
       .bind = bind_average},
      {.name = "STDDEV_SAMPLE",
       .summary =
           "The standard deviation of a sample, or 0 if there are fewer than two values. An integer sum "
           "wraps around, as in `AVG`.",
       .signatures = number_to_double,
       .examples = {{"STDDEV_SAMPLE(x)", "2, 5, 8", "3E0"}},
       .bind = bind_spread<true>},
      {.name = "STDDEV_SAMP",
       .summary = "As in ksqlDB, this is the **variance** of a sample: the square of `STDDEV_SAMPLE`.",
       .signatures = number_to_double,
       .examples = {{"STDDEV_SAMP(x)", "2, 5, 8", "9E0"}},
       .bind = bind_spread<false>},
      {.name = "CORRELATION",
       .summary =
           "Pearson's correlation coefficient, over the rows where neither is NULL. It is NaN if there "
           "are fewer than two such rows, or if `x` or `y` never changes.",
       .signatures = {"(x DOUBLE, y DOUBLE) -> DOUBLE"},
       .examples = {{"CORRELATION(x, y)", "1, 2, 3", "0.5E0", "1, 3, 2"}},
       .bind = bind_correlation},
  };
}

}  // namespace weir::functions
