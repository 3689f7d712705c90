// The latest results and dead letters, for the page.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <tuple>

#include "console/cells.hpp"
#include "console/json_text.hpp"
#include "console/page_data.hpp"

namespace weir::console {
namespace {

using runtime::Excerpts;

/// The dead letters of one node that have one reason. They may come from several of its steps.
struct Group {
  std::size_t node = 0;
  FaultStage stage = FaultStage::decode;
  /// Null for those beyond the limit on reasons.
  const Excerpts::Reason* reason = nullptr;
  std::uint64_t count = 0;
  std::int64_t first_seen_at = 0;
  /// The newest first.
  std::vector<const Excerpts::Letter*> letters;
};

/// By an id that stays the same as groups are added, and that JavaScript's numbers can hold.
std::map<std::size_t, Group> groups_of(const Excerpts& excerpts, const Graph& graph) {
  constexpr unsigned spare_bits = 12;
  std::map<std::size_t, Group> groups;
  const auto add = [&](Group fresh, const Excerpts::Group& part) {
    const std::string key = fmt::format("{} {} {}\n{}", fresh.node, name_of(fresh.stage),
                                        fresh.reason != nullptr ? fresh.reason->first : "\n",
                                        fresh.reason != nullptr ? fresh.reason->second : "");
    fresh.first_seen_at = part.first_seen_at;
    Group& group =
        groups.try_emplace(std::hash<std::string>()(key) >> spare_bits, std::move(fresh)).first->second;
    group.count += part.count;
    group.first_seen_at = std::min(group.first_seen_at, part.first_seen_at);
    for (std::size_t age = part.letters.size(); age > 0; --age)
      group.letters.push_back(&part.letters[age - 1]);
    std::ranges::stable_sort(group.letters, std::greater(), &Excerpts::Letter::seen_at);
  };
  for (const auto& [place, reasons] : excerpts.letters()) {
    const std::size_t node = graph.node_of_step[place.first];
    for (const auto& [reason, part] : reasons.groups)
      add({.node = node, .stage = place.second, .reason = &reason}, part);
    if (reasons.others.count > 0) add({.node = node, .stage = place.second}, reasons.others);
  }
  return groups;
}

JsonArray cells_json(const Cells& cells) {
  JsonArray list;
  for (const Cell& cell : cells) list.add(JsonArray().add(cell.name).add(cell.text));
  return list;
}

}  // namespace

std::string results_json(std::size_t node, const Excerpts& excerpts, const Graph& graph,
                         const runtime::Pipeline& pipeline) {
  const Graph::Node& wanted = graph.nodes[node];
  const auto belongs = [&](runtime::StepId step, const Excerpts::Result& result) {
    if (wanted.kind == Graph::Node::Kind::query) return graph.node_of_step[step] == node;
    return result.topic == wanted.topic &&
           (wanted.topic || wanted.kind == Graph::Node::Kind::standard_output);
  };
  std::vector<std::pair<runtime::StepId, const Excerpts::Result*>> found;
  for (const auto& [step, results] : excerpts.results()) {
    for (std::size_t age = results.size(); age > 0; --age) {
      if (belongs(step, results[age - 1])) found.emplace_back(step, &results[age - 1]);
    }
  }
  // Between steps, only the records' times tell the order.
  if (!found.empty() && found.front().first != found.back().first)
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& entry) { return entry.second->timestamp; });
  JsonArray rows;
  for (const auto& [step, result] : found | std::views::take(Excerpts::Results::most))
    rows.add(JsonObject()
                 .add("time", result->timestamp)
                 .add("cells", cells_json(cells_of(*result, step, pipeline))));
  return rows.text();
}

std::string reasons_json(const Excerpts& excerpts, const Graph& graph) {
  JsonArray list;
  for (const auto& [id, group] : groups_of(excerpts, graph)) {
    list.add(JsonObject()
                 .add("id", id)
                 .add("node", group.node)
                 .add("stage", name_of(group.stage))
                 .add("path", group.reason != nullptr ? group.reason->first : "")
                 .add("reason", group.reason != nullptr ? std::optional(group.reason->second) : std::nullopt)
                 .add("count", group.count)
                 .add("firstSeen", group.first_seen_at)
                 .add("lastSeen", group.letters.front()->seen_at));
  }
  return list.text();
}

std::string letters_json(std::size_t id, const Excerpts& excerpts, const Graph& graph) {
  JsonArray list;
  std::map<std::size_t, Group> groups = groups_of(excerpts, graph);
  for (const Excerpts::Letter* letter : groups[id].letters)
    list.add(
        JsonObject().add("time", letter->seen_at).add("cells", cells_json(cells_of(letter->json, "letter"))));
  return list.text();
}

}  // namespace weir::console
