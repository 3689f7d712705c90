#include <fmt/format.h>

#include <compare>
#include <cstdint>
#include <utility>

#include "functions/aggregates/entries.hpp"
#include "functions/total_order.hpp"

/// Aggregates that keep the least or the greatest values.
namespace weir::functions {
namespace {

/// Its state is the value.
class Best final : public Aggregate {
 public:
  Best(const Type& type, Extreme extreme) : Aggregate(type), order_(type), extreme_(extreme) {}

  void add(std::string_view state, const Input& input, Buffer& out, Frame& frame) const override {
    offer(state, input.arguments[0], out, frame);
  }

  void merge(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const override {
    offer(earlier, result(later, frame), out, frame);
  }

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    if (state.empty()) return {};
    packed::Reader reader(state);
    const Value value = reader.value(type(), frame.arena);
    return has_read_all(reader, frame) ? value : Value();
  }

 private:
  void offer(std::string_view state, Value value, Buffer& out, Frame& frame) const {
    const Value held = result(state, frame);
    const auto better = extreme_ == Extreme::least ? std::weak_ordering::less : std::weak_ordering::greater;
    if (value.is_null() || (!held.is_null() && order_(value, held, frame.arena) != better)) {
      out += state;
      return;
    }
    const std::size_t start = out.view().size();
    packed::put(out, value, type());
    check_state_size(out.view().size() - start, frame);
  }

  TotalOrder order_;
  Extreme extreme_;
};

enum class Repeats : std::uint8_t { kept, dropped };

/// Its state is the result's elements. One that is a STRUCT is ranked by its first field.
class Top final : public ListAggregate {
 public:
  Top(const Type& element, std::size_t count, Repeats repeats)
      : ListAggregate(Type::array(element), {.type = element}),
        has_others_(element.is(TypeKind::structure)),
        rank_type_(has_others_ ? element.fields()[0].type : element),
        order_(rank_type_),
        count_(count),
        repeats_(repeats) {}

 private:
  [[nodiscard]] std::string_view list_of(const Input& input, Frame& /*frame*/) const override {
    if (input.arguments[0].is_null()) return {};
    return layout().single(0, has_others_ ? Value::of_items(input.arguments) : input.arguments[0]);
  }

  /// NULL at the end of the list.
  Value rank_of(const EntryCursor& entry, Frame& frame) const {
    if (!entry) return {};
    packed::Reader reader(entry->value);
    if (has_others_) reader.integer();
    const Value rank = reader.value(rank_type_, frame.arena);
    return rank.is_null() ? fail_damaged(frame) : rank;
  }

  void join(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const override {
    EntryCursor old(earlier, layout(), frame);
    EntryCursor fresh(later, layout(), frame);
    Value fresh_rank = rank_of(fresh, frame);
    for (std::size_t kept = 0; kept < count_ && (old || fresh); ++kept) {
      std::weak_ordering order = old ? std::weak_ordering::greater : std::weak_ordering::less;
      if (old && fresh) order = order_(rank_of(old, frame), fresh_rank, frame.arena);
      out += std::is_lt(order) ? fresh->bytes : old->bytes;
      if (std::is_gteq(order)) old.advance();
      if (std::is_lt(order) || (std::is_eq(order) && repeats_ == Repeats::dropped)) {
        fresh.advance();
        fresh_rank = rank_of(fresh, frame);
      }
    }
  }

  bool has_others_;
  Type rank_type_;
  TotalOrder order_;
  std::size_t count_;
  Repeats repeats_;
};

Type ordered_type(const AggregateCall& call) {
  using enum TypeKind;
  return call.type_among(0,
                         {integer, bigint, double_precision, decimal, string, bytes, date, time, timestamp});
}

template <Extreme Which>
BoundAggregate bind_best(AggregateCall& call) {
  call.require_size(1, 1);
  return {.code = std::make_shared<Best>(ordered_type(call), Which), .arguments = call.take_arguments(1)};
}

BoundAggregate bind_top(AggregateCall& call) {
  using enum TypeKind;
  call.require_size(2, limits::struct_fields + 1);
  const std::size_t columns = call.size() - 1;
  Type element = call.type_among(0, {integer, bigint, double_precision, decimal, string});
  if (columns > 1) {
    std::vector<Field> fields;
    fields.reserve(columns);
    fields.emplace_back("sort_col", element);
    for (std::size_t i = 1; i < columns; ++i)
      fields.emplace_back(fmt::format("col{}", i - 1), call.any_type(i));
    element = Type::structure(std::move(fields));
  }
  return {.code = std::make_shared<Top>(element, call.item_count(columns), Repeats::kept),
          .arguments = call.take_arguments(columns),
          .has_nested_state = true};
}

BoundAggregate bind_top_distinct(AggregateCall& call) {
  call.require_size(2, 2);
  const Type element = ordered_type(call);
  return {.code = std::make_shared<Top>(element, call.item_count(1), Repeats::dropped),
          .arguments = call.take_arguments(1),
          .has_nested_state = true};
}

}  // namespace

std::vector<AggregateFunction> ranking_aggregates() {
  return {
      {.name = "MAX",
       .summary =
           "The greatest value, or NULL if there are none. `x` is a number, `STRING`, `BYTES`, `DATE`, "
           "`TIME` or `TIMESTAMP`. NaN is above every number. Streams only.",
       .signatures = {"(x T) -> T"},
       .examples = {{"MAX(x)", "3, NULL, 8, 5", "8"}},
       .bind = bind_best<Extreme::greatest>},
      {.name = "MIN",
       .summary =
           "The least value, or NULL if there are none. It takes the types that `MAX` does. Streams only.",
       .signatures = {"(x T) -> T"},
       .examples = {{"MIN(x)", "'pear', NULL, 'fig'", "'fig'"}},
       .bind = bind_best<Extreme::least>},
      {.name = "TOPK",
       .summary =
           "The `k` greatest values, greatest first; of equal ones, the earliest first. `x` is a number "
           "or a `STRING`. Other arguments, of any types, are kept with it in a `STRUCT`. The names of "
           "its fields are in lower case, so they need backticks. Streams only.",
       .signatures = {"(x T, k INT) -> ARRAY<T>",
                      "(x T, other V..., k INT) -> ARRAY<STRUCT<sort_col T, col0 V...>>"},
       .examples = {{"TOPK(x, 3)", "4, 9, 1, 9", "ARRAY[9, 9, 4]"},
                    {"TOPK(x, y, 1)", "4, 9", "ARRAY[STRUCT(`sort_col` := 9, `col0` := 'b')]", "'a', 'b'"}},
       .bind = bind_top},
      {.name = "TOPKDISTINCT",
       .summary = "The `k` greatest distinct values, greatest first. It takes the types that `MAX` does. "
                  "Streams only.",
       .signatures = {"(x T, k INT) -> ARRAY<T>"},
       .examples = {{"TOPKDISTINCT(x, 3)", "4, 9, 1, 9", "ARRAY[9, 4, 1]"}},
       .bind = bind_top_distinct},
  };
}

}  // namespace weir::functions
