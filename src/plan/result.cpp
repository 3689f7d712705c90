#include "plan/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <expected>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "plan/assignment.hpp"

namespace weir::plan {
namespace {

using Order = std::vector<std::size_t>;

/// The columns that are the parts of the key, in its order, or why there are none.
std::expected<Order, ScriptError> find_key(const Result::Part& part, Result::Keys keys) {
  const std::vector<Selected>& columns = part.list.columns;
  Order order;
  for (std::size_t key = 0; key < part.list.key_parts.size(); ++key) {
    const std::string& name = part.list.key_parts[key];
    const auto first = std::ranges::find(columns, key, &Selected::key);
    if (first == columns.end()) {
      return std::unexpected(ScriptError(part.span,
                                         fmt::format("the key column {} is missing from the result", name),
                                         fmt::format("add {} to the SELECT list", name)));
    }
    const auto again = std::ranges::find(first + 1, columns.end(), key, &Selected::key);
    if (again != columns.end() && keys == Result::Keys::required) {
      return std::unexpected(
          ScriptError(again->span, fmt::format("the key column {} is selected twice", name),
                      fmt::format("to copy it into the value, select AS_VALUE({})", name)));
    }
    order.push_back(first - columns.begin());
  }
  return order;
}

}  // namespace

Result::Result(std::vector<Part> parts) : parts_(std::move(parts)) {
  std::set<std::string> names;
  for (const Selected& column : columns()) {
    if (names.insert(column.field.name).second) continue;
    throw ScriptError(column.span,
                      fmt::format("the result has two columns named {}", spell_name(column.field.name)),
                      "rename one of them with AS");
  }
  for (const Part& part : parts_) {
    if (parts_.size() > 1 && part.rows.shape.is_table) {
      throw ScriptError(part.span, "UNION ALL takes streams, and this SELECT gives a table",
                        "unite the streams first, and group the result");
    }
    if (part.list.columns.size() == columns().size()) continue;
    throw ScriptError(part.span,
                      fmt::format("this SELECT has {}, and the first has {}",
                                  count_of(part.list.columns.size(), "column"), columns().size()),
                      "UNION ALL matches columns by their position");
  }
  unify_types();
}

void Result::unify_types() {
  for (std::size_t i = 0; i < columns().size(); ++i) {
    Type common = columns()[i].field.type;
    for (const Part& part : parts_) {
      const Selected& column = part.list.columns[i];
      const std::optional<Type> both = common_type(common, column.field.type);
      if (!both) {
        throw ScriptError(column.span,
                          fmt::format("the column {} is {} here, and {} in an earlier SELECT",
                                      spell_name(columns()[i].field.name), column.field.type.to_string(),
                                      common.to_string()),
                          "UNION ALL matches columns by their position: reorder them, or add a CAST");
      }
      common = *both;
    }
    if (has_null_type(common)) {
      throw ScriptError(columns()[i].span, "a column needs a type, and NULL has none",
                        "write CAST(NULL AS STRING)");
    }
    convert(i, common);
  }
}

void Result::convert(std::size_t column, const Type& type) {
  for (Part& part : parts_) {
    Selected& selected = part.list.columns[column];
    plan::convert(selected.expression, type, selected.span);
    selected.field.type = type;
  }
}

std::vector<Field> Result::fields() const {
  std::vector<Field> fields;
  for (const Selected& column : columns()) fields.push_back(column.field);
  return fields;
}

std::optional<formats::Windowing> Result::window() const {
  return key_count_ == 0 && !is_table() ? std::nullopt : first().rows.shape.window;
}

std::vector<std::size_t> Result::sources() const {
  std::vector<std::size_t> all;
  for (const Part& part : parts_) std::ranges::copy(sources_of(part.rows.branches), std::back_inserter(all));
  return all;
}

bool Result::has_state() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return plan::has_state(part.rows.branches); });
}

bool Result::drops_key() const { return parts_.front().list.rekeys && parts_.front().list.key_parts.empty(); }

bool Result::is_untouched_value() const {
  return std::ranges::all_of(parts_, [](const Part& part) {
    return part.list.columns.size() == 1 && part.list.columns.front().is_untouched_value && !part.list.rekeys;
  });
}

void Result::move_keys_first(Keys keys) {
  // A PARTITION BY that had no effect would be a surprise, even in a view.
  const bool may_drop_key =
      keys == Keys::optional && !is_table() && std::ranges::none_of(parts_, [](const Part& part) {
        return part.list.rekeys && !part.list.key_parts.empty();
      });
  std::optional<Order> agreed;
  for (const Part& part : parts_) {
    const std::expected<Order, ScriptError> order = find_key(part, keys);
    if (!order && may_drop_key) return;
    if (!order) throw ScriptError(order.error());
    if (agreed && (*order != *agreed || part.rows.shape.window != first().rows.shape.window)) {
      if (may_drop_key) return;
      throw ScriptError(part.span, "this SELECT has another key than the first",
                        "give each the same columns as its key, with PARTITION BY");
    }
    agreed = *order;
  }

  Order order = *agreed;
  key_count_ = order.size();
  for (std::size_t column = 0; column < columns().size(); ++column) {
    if (!std::ranges::contains(*agreed, column)) order.push_back(column);
  }
  reorder(order);
}

void Result::move_last(std::size_t column) {
  Order order(columns().size());
  std::ranges::iota(order, 0);
  order.erase(order.begin() + static_cast<std::ptrdiff_t>(column));
  order.push_back(column);
  reorder(order);
}

void Result::reorder(const Order& order) {
  for (Part& part : parts_) {
    std::vector<Selected> columns;
    columns.reserve(order.size());
    for (const std::size_t column : order) columns.push_back(std::move(part.list.columns[column]));
    part.list.columns = std::move(columns);
  }
}

std::vector<Branch> Result::project(bool keeps_null_values, std::size_t routing_columns) && {
  keeps_null_values = keeps_null_values || is_table();
  std::vector<Branch> branches;
  for (Part& part : parts_) {
    Project project{.rekeys = part.list.rekeys};
    if (keeps_null_values) project.kept_by_null_value.emplace();
    for (Selected& column : part.list.columns) {
      const std::size_t position = project.columns.size();
      const bool is_value = position >= key_count_ && position + routing_columns < part.list.columns.size();
      const bool is_kept = (!is_value && column.reads_only_keys) || (column.key && part.rows.shape.is_table);
      if (keeps_null_values && is_kept) project.kept_by_null_value->push_back(position);
      project.columns.push_back(std::move(column.expression));
    }
    const auto operation = std::make_shared<const Operation>(std::move(project));
    for (Branch& branch : part.rows.branches) {
      branch.operations.push_back(operation);
      branches.push_back(std::move(branch));
    }
  }
  return branches;
}

}  // namespace weir::plan
