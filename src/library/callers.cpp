#include "library/callers.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "library/event.hpp"
#include "library/guard.hpp"
#include "library/operations.hpp"

namespace weir::library {
namespace {

using operators::Context;
using operators::Operator;

/// What the actions below have in common.
struct Caller {
  Caller(FunctionPtr called, const Rows& rows) : function(std::move(called)), packing(rows.packing()) {}

  /// Of the event that is shown. Nothing if the function threw, and `fault` then says why.
  [[gnu::always_inline]] std::optional<detail::Way> call(const Function& called) {
    if (!called.code) std::unreachable();  // spares std::function its check
    try {
      return called.code(event);
    } catch (...) {
      note_exception(called);
      return std::nullopt;
    }
  }
  [[gnu::cold]] void note_exception(const Function& called) {
    fault = fault_of_exception(called.label,
                               {value_of(event.key), &called.key, value_of(event.value), &called.value});
  }

  FunctionPtr function;
  Packing packing;
  RowEvent event;
  Fault fault;
};

struct TableFiltering : Caller {
  Verdict operator()(const Row& row, Context& context, Operator& next) {
    if (row.null_value) return next.push(row, context);
    event.show(row, packing, context.arena());
    const std::optional<detail::Way> way = call(*function);
    if (!way) return std::move(fault);
    Row result = row;
    result.null_value = *way != detail::onward;
    return next.push(result, context);
  }
};

struct Transforming : Caller {
  Transformed result;

  Verdict operator()(const Row& row, Context& context, Operator& next) {
    event.show(row, packing, context.arena());
    return transform_shown(row, context, next);
  }

  [[gnu::always_inline]] Verdict transform_shown(const Row& row, Context& context, Operator& next) {
    if (!call(*function)) return std::move(fault);
    if (row.window && result.rekeys) [[unlikely]]
      return hand_on_without_window(row, context, next);
    return event.hand_on(row, result.key_count, next, context, result.members);
  }

  [[gnu::noinline]] Verdict hand_on_without_window(const Row& row, Context& context, Operator& next) {
    Row like = row;
    like.window.reset();
    return event.hand_on(like, result.key_count, next, context, result.members);
  }
};

/// A deletion stays one, and the function never meets it. A table keeps its keys.
struct TableTransforming {
  Transforming step;

  Verdict operator()(const Row& row, Context& context, Operator& next) {
    RowEvent& event = step.event;
    event.show(row, step.packing, context.arena());
    if (!row.null_value) return step.transform_shown(row, context, next);
    event.make_room();
    event.emit(event.key, {});
    return event.hand_on(row, step.result.key_count, next, context, step.result.members);
  }
};

struct Filtering : Caller {
  Verdict operator()(const Row& row, Context& context, Operator& next) {
    event.show(row, packing, context.arena());
    const std::optional<detail::Way> way = call(*function);
    if (!way) return std::move(fault);
    return *way == detail::onward ? next.push(row, context) : std::nullopt;
  }
};

/// A filter and the transformation after it, which are shown the row once.
template <Packing Packed>
struct Selecting {
  Transforming step;
  FunctionPtr condition;

  Verdict operator()(const Row& row, Context& context, Operator& next) {
    step.event.show(row, Packed, context.arena());
    const std::optional<detail::Way> way = step.call(*condition);
    if (!way) return std::move(step.fault);
    return *way == detail::onward ? step.transform_shown(row, context, next) : std::nullopt;
  }
};

struct Choosing : Caller {
  std::vector<Value> columns;

  Verdict operator()(Row row, Context& context, Operator& next) {
    event.show(row, packing, context.arena());
    const std::optional<detail::Way> way = call(*function);
    if (!way) return std::move(fault);
    columns.assign(row.columns.begin(), row.columns.end());
    columns.push_back(Value::of_integer(static_cast<std::int64_t>(*way)));
    row.columns = columns;
    return next.push(row, context);
  }
};

/// An operator costs more than most conditions do, so one that filters and transforms stands in for two.
class FilterMaker final : public operators::OperatorMaker {
 public:
  explicit FilterMaker(Filtering action) : action_(std::move(action)) {}

  [[nodiscard]] std::unique_ptr<Operator> make(Operator& next) const override {
    const auto* following = dynamic_cast<const Acting<Transforming>*>(&next);
    if (following == nullptr) return std::make_unique<Acting<Filtering>>(action_, next);
    // Showing a row costs half as much where its packing is a constant.
    const auto [key_count, is_flat] = action_.packing;
    if (key_count == 0)
      return is_flat ? fuse<Packing{0, true}>(*following) : fuse<Packing{0, false}>(*following);
    return is_flat ? fuse<Packing{1, true}>(*following) : fuse<Packing{1, false}>(*following);
  }

 private:
  template <Packing Packed>
  [[nodiscard]] std::unique_ptr<Operator> fuse(const Acting<Transforming>& following) const {
    // A copy, since rows may also reach that one by another way.
    return std::make_unique<Acting<Selecting<Packed>>>(
        Selecting<Packed>{following.action(), action_.function}, following.next());
  }

  Filtering action_;
};

}  // namespace

MakerPtr filtering(FunctionPtr condition, const Rows& rows) {
  Caller caller(std::move(condition), rows);
  if (rows.input.shape.is_table) return maker_of(TableFiltering{std::move(caller)});
  return std::make_shared<FilterMaker>(Filtering{std::move(caller)});
}

MakerPtr transforming(FunctionPtr function, const Rows& rows, Transformed result) {
  Transforming step{{std::move(function), rows}, result};
  return rows.input.shape.is_table ? maker_of(TableTransforming{std::move(step)}) : maker_of(std::move(step));
}

MakerPtr choosing(FunctionPtr function, const Rows& rows) {
  return maker_of(Choosing{{std::move(function), rows}});
}

}  // namespace weir::library
