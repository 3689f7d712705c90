#include "plan/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "operators/look_back_plan.hpp"
#include "pattern/program.hpp"

namespace weir::plan {
namespace {

using Parts = std::vector<std::string>;

void add_outer(const operators::Outer& outer, Parts& parts) {
  if (outer.left) parts.emplace_back("keeps unmatched left rows");
  if (outer.right) parts.emplace_back("keeps unmatched right rows");
}

void add_ttl(std::optional<std::int64_t> ttl, Parts& parts) {
  if (ttl) parts.push_back(fmt::format("TTL {} ms", *ttl));
}

void add_spec(const operators::Aggregation& spec, Parts& parts) {
  add_ttl(spec.ttl, parts);
  if (!spec.windows) return;
  const operators::Windows& windows = *spec.windows;
  if (!windows.advance) {
    parts.push_back(fmt::format("sessions with a gap of {} ms", windows.size));
  } else if (windows.advance == windows.size) {
    parts.push_back(fmt::format("tumbling windows of {} ms", windows.size));
  } else {
    parts.push_back(fmt::format("windows of {} ms every {} ms", windows.size, *windows.advance));
  }
  parts.push_back(fmt::format("grace {} ms", windows.grace));
  if (windows.emits_final) parts.emplace_back("final results");
}

void add_spec(const operators::StreamJoin& spec, Parts& parts) {
  parts.push_back(
      fmt::format("from {} ms before to {} ms after, grace {} ms", spec.before, spec.after, spec.grace));
  add_outer(spec.outer, parts);
  if (spec.is_eager && (spec.outer.left || spec.outer.right)) parts.emplace_back("gives them at once");
}

void add_spec(const operators::Lookup& spec, Parts& parts) { add_ttl(spec.ttl, parts); }
void add_spec(const operators::TableJoin& spec, Parts& parts) { add_outer(spec.outer, parts); }
void add_spec(const operators::ForeignKeyMatch& spec, Parts& parts) {
  add_outer({.left = spec.keeps_unmatched}, parts);
}
void add_spec(const operators::Expiry& spec, Parts& parts) { add_ttl(spec.ttl, parts); }
std::string describe_frame(const operators::LookBackPlan::Frame& frame) {
  using Kind = operators::LookBackPlan::Frame::Kind;
  switch (frame.kind) {
    case Kind::unbounded: return "all earlier rows";
    case Kind::rows: return count_of(frame.length, "earlier row");
    case Kind::range: return fmt::format("the last {} ms", frame.length);
    case Kind::session: return fmt::format("sessions with a gap of {} ms", frame.length);
    case Kind::tumbling: return fmt::format("tumbling windows of {} ms", frame.length);
  }
  std::unreachable();
}

void add_spec(const operators::LookBack& spec, Parts& parts) {
  for (const operators::LookBackPlan::Frame& frame : spec.plan->frames)
    parts.push_back(describe_frame(frame));
}
/// Measures may change, but not so that they need what was not kept, or give matches in another order.
void add_spec(const operators::Recognition& spec, Parts& parts) {
  if (spec.program->numbers_matches) parts.emplace_back("numbers its matches");
  if (spec.program->lookbehind > 0)
    parts.push_back(fmt::format("keeps {} before a match", count_of(spec.program->lookbehind, "row")));
}
void add_spec(const auto& /*plain*/, Parts& /*parts*/) {}

std::string types_of(std::span<const Field> columns) {
  Parts types;
  types.reserve(columns.size());
  for (const Field& column : columns) types.push_back(column.type.to_string());
  return fmt::format("({})", fmt::join(types, ", "));
}

std::string without_spacing(const std::vector<expr::Labelled>& expressions) {
  std::string text;
  for (const expr::Labelled& expression : expressions) text += (text.empty() ? "" : ",") + expression.label;
  std::erase_if(text, is_space);
  return to_upper(text);
}

/// A node knows its columns by name, and views decide what the names stand for. The last projection is the
/// node's own.
std::string describe_views(const Path& path, const Plan& plan) {
  std::string text;
  std::size_t last_projection = 0;
  for (const auto& operation : path.operations) {
    if (const auto* project = std::get_if<Project>(operation.get())) {
      last_projection = text.size();
      text += fmt::format(" through ({})", without_spacing(project->columns));
    } else if (const auto* split = std::get_if<Split>(operation.get())) {
      text += fmt::format(" split by ({})", without_spacing(split->arrays));
    } else if (const auto* lookup = std::get_if<GlobalLookup>(operation.get())) {
      text += " joined to " + plan.streams[plan.global_copies[lookup->copy].stream].topics.front().name;
    }
  }
  return text.substr(0, last_projection);
}

std::string describe_side(const Query& query, const Plan& plan, Path::Port port) {
  Parts feeders;
  for (const Query::Read& read : query.reads) {
    for (const Path& path : read.paths) {
      if (path.to != port) continue;
      for (const TopicSettings& topic : plan.streams[read.stream].topics)
        feeders.push_back("topic " + topic.name + describe_views(path, plan));
    }
  }
  for (const Query::PlacedNode& placed : query.nodes) {
    if (placed.out.to == port) feeders.push_back(placed.name + describe_views(placed.out, plan));
  }
  const Node& node = *query.nodes[port.node].node;
  const Shape& shape = node.inputs[port.side].shape;
  std::string text =
      fmt::format("{} as a {}{} with key {}", fmt::join(feeders, " and "), shape.window ? "windowed " : "",
                  shape.is_table ? "table" : "stream", types_of(shape.keys()));
  // These keep only keys, so columns may come and go.
  if (std::holds_alternative<operators::Presence>(node.spec) ||
      std::holds_alternative<operators::Expiry>(node.spec))
    return text;
  return text + " and columns " + types_of(shape.values());
}

}  // namespace

std::string describe_spec(const operators::Spec& spec) {
  Parts parts;
  std::visit([&](const auto& known) { add_spec(known, parts); }, spec);
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string signature_of(const Query& query, const Plan& plan) {
  std::string text;
  for (std::size_t position = 0; position < query.nodes.size(); ++position) {
    const Node& node = *query.nodes[position].node;
    Parts parts = {node.identity, describe_spec(node.spec)};
    std::erase(parts, "");
    for (std::size_t side = 0; side < node.inputs.size(); ++side)
      parts.push_back("takes " + describe_side(query, plan, {.node = position, .side = side}));
    std::string line = fmt::format("{}: {}", query.nodes[position].name, fmt::join(parts, "; "));
    std::ranges::replace(line, '\n', ' ');
    text.append(line).append("\n");
  }
  return text;
}

}  // namespace weir::plan
