#include "plan/node_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "plan/assignment.hpp"
#include "plan/format_settings.hpp"

namespace weir::plan {

void append(Operation operation, std::vector<Branch>& branches) {
  const auto shared = std::make_shared<const Operation>(std::move(operation));
  for (Branch& branch : branches) branch.operations.push_back(shared);
}

void admit(std::vector<std::string> required_key, std::string_view needed_by, std::vector<Branch>& branches) {
  Admit step{.required_key = std::move(required_key), .needed_by = std::string(needed_by)};
  const auto plain = std::make_shared<const Operation>(step);
  step.follows_state = true;
  const auto after_node = std::make_shared<const Operation>(std::move(step));
  for (Branch& branch : branches) branch.operations.push_back(branch.node ? after_node : plain);
}

void NodeInput::add(std::string name, expr::Labelled column) {
  shape_.columns.push_back({.name = std::move(name), .type = column.code->type()});
  project_.columns.push_back(std::move(column));
}

void NodeInput::end_key(bool is_new) {
  shape_.key_count = shape_.columns.size();
  project_.rekeys = is_new;
}

Input NodeInput::project(Input rows, bool keeps_window) && {
  shape_.is_table = rows.shape.is_table;
  if (keeps_window) shape_.window = rows.shape.window;
  // A deletion needs its key. A stream's null value is dropped, so nothing is computed for it.
  std::ranges::iota(project_.kept_by_null_value.emplace(shape_.is_table ? shape_.key_count : 0), 0);
  append(std::move(project_), rows.branches);
  rows.shape = std::move(shape_);
  return rows;
}

void require_key_type(const Type& type, std::string_view clause, Span span) {
  if (has_null_type(type))
    throw ScriptError(span, fmt::format("{} needs a type, and NULL has none", clause), "name a column");
  if (has_map(type)) {
    throw ScriptError(span, fmt::format("{} cannot make a key of a MAP", clause),
                      "equal maps need not have equal bytes, so they cannot be keys");
  }
}

void refuse_kafka_values(const Relation& relation, std::string_view clause, Span span, Catalog& catalog) {
  if (!relation.is_stream) return;
  const Stream& stream = catalog.plan().streams[relation.branches.front().source];
  if (stream.value.format != formats::Format::kafka || stream.is_sampled) return;
  throw ScriptError(
      span, fmt::format("{} cannot read {}, whose VALUE_FORMAT is KAFKA", clause, spell_name(stream.name)),
      "ksqlDB refuses this too; select its columns in a view or a subquery, and use that");
}

}  // namespace weir::plan
