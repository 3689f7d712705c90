#include "plan/look_back_step.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <memory>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/group_scope.hpp"
#include "plan/node_input.hpp"
#include "plan/syntax.hpp"

namespace weir::plan {
namespace {

using operators::LookBackPlan;

class StepBinder {
 public:
  StepBinder(const LookBackStep& step, const LookBackCalls& calls, Scope& scope, Catalog& catalog)
      : step_(step), wanted_(calls.wanted()), scope_(scope), catalog_(catalog) {}

  Input bind(Input rows, LookBackScope::Added& added) {
    const Shape source = rows.shape;
    add_key();
    const std::size_t first_column = step_.has_own_key ? 0 : width_;
    for (std::size_t position = width_ - first_column; position < source.columns.size(); ++position)
      add(source.columns[position].name, scope_.read(position));
    plan_.kept_columns = width_;
    add_frames(source.columns.size(), added);
    catalog_.count_columns(width_ * (rows.branches.size() + 1), step_.span);

    rows = std::move(input_).project(std::move(rows), /*keeps_window=*/false);
    admit(key_labels_, wanted_[step_.aggregates.front()].asked_by, rows.branches);
    const NodeNames names = name_node(source);
    rows =
        look_back({.plan = std::make_shared<const LookBackPlan>(std::move(plan_))}, std::move(rows), names);
    if (!step_.has_own_key) give_key_back(first_column, rows);
    rows.shape.key_count = source.key_count;
    rows.shape.window = source.window;
    return rows;
  }

 private:
  /// The numbers of the aggregates that are written alike, by their canonical text. That is also the order
  /// of their states, so the order of the select list does not matter to those.
  using Calls = std::map<std::string, std::vector<std::size_t>>;

  void add(std::string name, expr::Labelled column) {
    input_.add(std::move(name), std::move(column));
    ++width_;
  }

  void add_key() {
    for (const sql::Expr& part : step_.partition_by) {
      expr::Labelled column = step_.has_own_key ? scope_.read(width_) : scope_.compile(part);
      require_key_type(column.code->type(), "PARTITION BY", part.span);
      key_labels_.push_back(step_.has_own_key ? column.label : catalog_.excerpt(part.span));
      key_texts_.push_back(canonical_text(part, scope_));
      add(step_.has_own_key ? scope_.column(width_).name : "PARTITION BY " + key_texts_.back(),
          std::move(column));
    }
    input_.end_key(!step_.has_own_key);
    input_.keep_null_key();
  }

  [[nodiscard]] std::string text_of(const WantedAggregate& aggregate) const {
    std::string text = canonical_text(aggregate.call, scope_);
    if (aggregate.excludes_current_row) text += " before";
    if (aggregate.filter) text += " where " + canonical_text(*aggregate.filter, scope_);
    return text;
  }

  void add_frames(std::size_t first_result, LookBackScope::Added& added) {
    std::map<LookBackFrame, Calls> frames;
    for (const std::size_t number : step_.aggregates)
      frames[wanted_[number].frame][text_of(wanted_[number])].push_back(number);
    if (frames.size() > LookBackPlan::max_frames) {
      throw ScriptError(step_.span,
                        fmt::format("the SELECT has more frames over one key than the limit of {}",
                                    LookBackPlan::max_frames),
                        "let calls share a frame");
    }
    std::size_t position = first_result;
    for (const auto& [frame, calls] : frames) {
      plan_.frames.push_back({.kind = frame.kind, .length = frame.length});
      for (const std::vector<std::size_t>& alike : std::views::values(calls)) {
        plan_.frames.back().calls.push_back(bind_call(wanted_[alike.front()]));
        // The others are compiled only for their errors: each must name real columns.
        for (const std::size_t number : alike | std::views::drop(1)) std::ignore = compile(wanted_[number]);
        for (const std::size_t number : alike) added.results.emplace(number, position);
        ++position;
      }
      frame_texts_.push_back(fmt::to_string(fmt::join(std::views::keys(calls), ", ")));
    }
  }

  struct Compiled {
    functions::BoundAggregate bound;
    std::optional<expr::Labelled> filter;
  };
  Compiled compile(const WantedAggregate& aggregate) {
    Compiled compiled;
    compiled.bound = scope_.compile_aggregate(aggregate.call, catalog_.settings().aggregates);
    if (aggregate.filter)
      compiled.filter = scope_.compile_condition(*aggregate.filter, "WHERE", expr::NullLogic::ksqldb);
    return compiled;
  }

  LookBackPlan::Call bind_call(const WantedAggregate& aggregate) {
    Compiled compiled = compile(aggregate);
    const std::string name = to_upper(aggregate.call.text);
    LookBackPlan::Call call{.code = compiled.bound.code,
                            .first_argument = width_,
                            .argument_count = compiled.bound.arguments.size(),
                            .excludes_current_row = aggregate.excludes_current_row,
                            .is_null_if_empty = is_null_if_empty(aggregate.call, compiled.bound.code->type()),
                            .label = catalog_.excerpt(aggregate.call.span)};
    for (std::size_t i = 0; i < call.argument_count; ++i) {
      add("ARGUMENT OF " + name, {.code = std::move(compiled.bound.arguments[i]),
                                  .label = catalog_.excerpt(aggregate.call.operands[i].span)});
    }
    if (compiled.filter) {
      call.filter = width_;
      add("FILTER OF " + name, std::move(*compiled.filter));
    }
    if (!std::ranges::contains(call_labels_, call.label)) call_labels_.push_back(call.label);
    return call;
  }

  /// Drops the columns before `first_column`, so that the source's key is the first again.
  static void give_key_back(std::size_t first_column, Input& rows) {
    NodeInput own;
    own.end_key(/*is_new=*/true);
    own.keep_null_key();
    for (std::size_t position = first_column; position < rows.shape.columns.size(); ++position) {
      const Field& column = rows.shape.columns[position];
      own.add(column.name,
              {.code = expr::make_column(position, column.type), .label = printable(column.name)});
    }
    rows = std::move(own).project(std::move(rows), /*keeps_window=*/false);
  }

  [[nodiscard]] NodeNames name_node(const Shape& source) const {
    NodeNames names{.span = wanted_[step_.aggregates.front()].call.span};
    names.label = key_labels_.empty() ? "look back over the whole stream, as one key"
                                      : fmt::format("look back by {}", fmt::join(key_labels_, ", "));
    names.label += fmt::format(", for {}", fmt::join(call_labels_, ", "));
    names.identity = fmt::format("{} by {};", fmt::join(frame_texts_, " | "), fmt::join(key_texts_, ", "));
    for (const Field& column : source.columns) names.identity += ' ' + spell_name(column.name);
    return names;
  }

  const LookBackStep& step_;
  const std::vector<WantedAggregate>& wanted_;
  Scope& scope_;
  Catalog& catalog_;
  NodeInput input_;
  std::size_t width_ = 0;  // of the input so far
  LookBackPlan plan_;
  std::vector<std::string> key_labels_;   // as written
  std::vector<std::string> call_labels_;  // as written
  std::vector<std::string> key_texts_;    // canonical
  std::vector<std::string> frame_texts_;  // canonical
};

}  // namespace

Input add_look_back(const LookBackStep& step, const LookBackCalls& calls, Scope& scope, Input rows,
                    LookBackScope::Added& added, Catalog& catalog) {
  return StepBinder(step, calls, scope, catalog).bind(std::move(rows), added);
}

}  // namespace weir::plan
