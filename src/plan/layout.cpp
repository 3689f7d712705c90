#include "plan/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "operators/look_back_plan.hpp"

namespace weir::plan {
namespace {

using operators::Spec;

/// They are part of the names of internal topics. In the order of operators::Spec; the last brings its own.
constexpr std::array<std::string_view, std::variant_size_v<Spec>> node_names = {
    "aggregate", "regroup", "join",   "join",  "join",    "subscribe", "match",
    "resolve",   "filter",  "expire", "final", "pattern", "over",      ""};

bool is_global_lookup(const Node& node) {
  const auto* lookup = std::get_if<operators::Lookup>(&node.spec);
  return lookup != nullptr && lookup->is_global;
}

bool moves_key(const Node& node) {
  return std::holds_alternative<operators::Regrouping>(node.spec) ||
         std::holds_alternative<operators::ForeignKeySend>(node.spec) ||
         std::holds_alternative<operators::ForeignKeyMatch>(node.spec);
}

bool goes_by_time(const Query::PlacedNode& placed) {
  const Spec& spec = placed.node->spec;
  if (const auto* custom = std::get_if<operators::Custom>(&spec)) return custom->is_timed;
  if (const auto* aggregation = std::get_if<operators::Aggregation>(&spec))
    return aggregation->windows.has_value();
  return std::holds_alternative<operators::StreamJoin>(spec) || orders_rows(spec);
}

class Layout {
 public:
  Layout(Query& query, Plan& plan) : query_(query), plan_(plan) {
    for (const Branch& branch : query.branches) add(branch, {});
    put_feeders_first();
    query.dead_letters = query.reads.front().dead_letters;
    for (const Query::Read& read : query.reads) {
      if (moves_time(read, query, plan)) add_time_rules(plan.streams[read.stream].time);
    }
  }

 private:
  /// `rest` is where the branch's rows go on.
  void add(const Branch& branch, Path rest) {
    rest.operations.insert(rest.operations.begin(), branch.operations.begin(), branch.operations.end());
    rest.moves_key = rest.moves_key || rekeys(branch.operations);
    if (!branch.node) {
      read_of(plan_.current(branch.source)).paths.push_back(std::move(rest));
    } else if (is_global_lookup(*branch.node)) {
      rest.operations.insert(rest.operations.begin(),
                             std::make_shared<const Operation>(GlobalLookup{copy_for(branch.node)}));
      for (const Branch& left : branch.node->inputs.front().branches) add(left, rest);
    } else {
      add_node(branch.node, std::move(rest));
    }
  }

  void add_node(const std::shared_ptr<const Node>& node, Path out) {
    out.moves_key = out.moves_key || moves_key(*node);
    const std::size_t position = query_.nodes.size();
    query_.nodes.push_back({.node = node, .out = std::move(out)});
    for (std::size_t side = 0; side < node->inputs.size(); ++side) {
      for (const Branch& branch : node->inputs[side].branches)
        add(branch, {.to = Path::Port{.node = position, .side = side}});
    }
  }

  Query::Read& read_of(std::size_t stream) {
    const auto found = std::ranges::find(query_.reads, stream, &Query::Read::stream);
    if (found != query_.reads.end()) return *found;
    Query::Read& read = query_.reads.emplace_back();
    read.stream = stream;
    read.dead_letters = plan_.streams[stream].dead_letters;
    read.dead_letters.topic = query_.dead_letter_choices.topic.value_or(read.dead_letters.topic);
    read.dead_letters.form = query_.dead_letter_choices.form.value_or(read.dead_letters.form);
    return read;
  }

  std::size_t copy_for(const std::shared_ptr<const Node>& node) {
    std::vector<GlobalCopy>& copies = plan_.global_copies;
    const std::size_t position = std::ranges::find(copies, node, &GlobalCopy::node) - copies.begin();
    if (position == copies.size())
      copies.push_back({.node = node, .stream = plan_.current(node->inputs.back().branches.front().source)});
    return position;
  }

  void put_feeders_first() {
    std::ranges::reverse(query_.nodes);
    const auto renumber = [&](Path& path) {
      if (path.to) path.to->node = query_.nodes.size() - 1 - path.to->node;
    };
    for (Query::Read& read : query_.reads) std::ranges::for_each(read.paths, renumber);
    std::map<std::string_view, int> counts;
    for (Query::PlacedNode& placed : query_.nodes) {
      renumber(placed.out);
      const auto* custom = std::get_if<operators::Custom>(&placed.node->spec);
      const std::string_view name = custom != nullptr ? custom->name : node_names[placed.node->spec.index()];
      const int count = ++counts[name];
      placed.name = count == 1 ? std::string(name) : fmt::format("{}-{}", name, count);
    }
  }

  void add_time_rules(const TimeRules& source) {
    TimeRules& own = query_.time;
    own.allowed_lateness = std::max(own.allowed_lateness, source.allowed_lateness);
    if (source.idle_timeout && (!own.idle_timeout || *source.idle_timeout < *own.idle_timeout))
      own.idle_timeout = source.idle_timeout;
  }

  Query& query_;
  Plan& plan_;
};

}  // namespace

void lay_out_queries(Plan& plan) {
  for (Query& query : plan.queries) const Layout layout(query, plan);
}

bool is_timed(const Query& query) { return std::ranges::any_of(query.nodes, goes_by_time); }

bool needs_times(const Query& query) {
  return std::ranges::any_of(query.nodes, [](const Query::PlacedNode& placed) {
    const auto* look_back = std::get_if<operators::LookBack>(&placed.node->spec);
    if (look_back == nullptr) return goes_by_time(placed);
    return std::ranges::any_of(look_back->plan->frames, &operators::LookBackPlan::Frame::expires);
  });
}

bool orders_rows(const Spec& spec) {
  return std::holds_alternative<operators::Recognition>(spec) ||
         std::holds_alternative<operators::LookBack>(spec);
}

bool moves_time(const Query::Read& read, const Query& query, const Plan& plan) {
  const auto is_table = [&](const Query::Read& any) { return plan.streams[any.stream].table.has_value(); };
  return !is_table(read) || std::ranges::all_of(query.reads, is_table);
}

bool has_events(const Input& input) {
  const Node* feeder = input.branches.front().node.get();
  return !input.shape.is_table &&
         (feeder == nullptr || !std::holds_alternative<operators::Regrouping>(feeder->spec));
}

}  // namespace weir::plan
