#include "library/queries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "library/declarations.hpp"
#include "library/operations.hpp"

namespace weir::library {
namespace {

/// An outlet, with the operations that only it needs.
struct Ending {
  plan::Chain operations;
  /// What a statement that writes there would be, without its branches.
  std::optional<plan::Query> sink;
};

/// Says where a mistake lies, since there is no script to point into.
template <class Work>
auto within(const std::string& place, Work work) {
  try {
    return work();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("in {}: {}", printable(place), error.what()), error.hint());
  }
}

bool holds_variant(const detail::Schema& schema) {
  return schema.kind == detail::Schema::Kind::variant || std::ranges::any_of(schema.members, holds_variant);
}

[[noreturn]] void refuse_two(std::string_view what) {
  throw UsageError(fmt::format("sinks of one query give it different {}", what),
                   "sinks with no state or merge between them are one query: say it once");
}

void add_choices(const plan::DeadLetterChoices& more, plan::DeadLetterChoices& choices) {
  if ((more.topic && choices.topic && more.topic->name != choices.topic->name) ||
      (more.form && choices.form && more.form != choices.form))
    refuse_two("dead letters");
  if (more.topic) choices.topic = more.topic;
  if (more.form) choices.form = more.form;
}

class QueryMaker {
 public:
  QueryMaker(const detail::Graph& graph, plan::Catalog& catalog)
      : graph_(graph), catalog_(catalog), rows_(graph.steps.size()), leads_out_(graph.steps.size()) {}

  void add_all() {
    find_what_leads_out();
    for (std::size_t step = 0; step < graph_.steps.size(); ++step) {
      if (leads_out_[step]) bind_step(step);
    }
    std::vector<std::size_t> roots;
    for (const Outlet& outlet : graph_.outlets) {
      endings_.push_back(outlet.topic ? within("the sink " + *outlet.topic, [&] { return bind_sink(outlet); })
                                      : Ending());
      const std::size_t root = root_of(outlet.step);
      if (!std::ranges::contains(roots, root)) roots.push_back(root);
    }
    // Those with state have the first choice of names.
    std::ranges::stable_partition(
        roots, [&](std::size_t root) { return plan::has_state(rows_[root].input.branches); });
    for (const std::size_t root : roots) add_query(root);
  }

 private:
  void find_what_leads_out() {
    for (const Outlet& outlet : graph_.outlets) leads_out_[outlet.step] = true;
    for (std::size_t step = graph_.steps.size(); step-- > 0;) {
      const Step& own = graph_.steps[step];
      // A way of a branch may be left unused, to drop its events.
      if (!leads_out_[step] && own.label != "branch")
        throw UsageError(printable(own.label) + " reaches no sink", "end it with to() or for_each()");
      for (const std::size_t input : own.inputs) leads_out_[input] = leads_out_[input] || leads_out_[step];
    }
  }

  void bind_step(std::size_t position) {
    const Step& step = graph_.steps[position];
    std::vector<Rows> inputs;
    inputs.reserve(step.inputs.size());
    for (const std::size_t input : step.inputs) inputs.push_back(rows_[input]);
    rows_[position] = within(step.label, [&] { return step.bind(std::move(inputs), catalog_); });
  }

  /// A statement's sink takes its delimiter, protocol and schema from a source of the same format. A
  /// program's does not, so the source has no format meanwhile.
  std::size_t create_sink(const std::string& name, std::size_t source, std::string statement) {
    std::array hidden{formats::Format::none, formats::Format::none};
    const auto swap_formats = [&] {
      plan::Stream& stream = catalog_.plan().streams[source];
      std::swap(stream.key.format, hidden.front());
      std::swap(stream.value.format, hidden.back());
    };
    swap_formats();
    const std::size_t sink = create_stream(name, std::move(statement), catalog_);
    swap_formats();
    return sink;
  }

  Ending bind_sink(const Outlet& outlet) {
    const Step& step = graph_.steps[outlet.step];
    if (holds_variant(step.key) || holds_variant(step.value))
      throw UsageError("a std::variant cannot be written", "map it to one type first");
    Rows rows = rows_[outlet.step];
    refuse_ttl(rows.input, catalog_.plan());
    rows.input.branches = {{.source = rows.input.branches.front().source}};
    Declaration declaration = declare(step.key, step.value, outlet.options);
    declaration.properties["KAFKA_TOPIC"] = *outlet.topic;

    const plan::Shape shape = rows.input.shape;
    const std::string view = free_name("events for " + *outlet.topic, catalog_);
    catalog_.add_view({.name = view,
                       .columns = declaration.columns,
                       .key_count = declaration.key_count,
                       .window = shape.window,
                       .branches = rows.input.branches,
                       .is_table = shape.is_table});
    const std::string name = free_name("to-" + *outlet.topic, catalog_);
    const std::size_t stream = create_sink(
        name, rows.input.branches.front().source,
        fmt::format("CREATE {} {} {} AS SELECT * FROM {};", shape.is_table ? "TABLE" : "STREAM",
                    quoted_name(name), declaration.with_clause(outlet.options.with), quoted_name(view)));
    plan::Query query = std::move(catalog_.plan().queries.back());
    catalog_.plan().queries.pop_back();
    const plan::Branch selected = std::move(std::exchange(query.branches, {}).front());
    if (selected.node)
      throw UsageError("a sink does not take TTL", "give it to a table that a stream looks up");
    query.span = {};
    auto& target = std::get<plan::ToStream>(query.target);
    target.keeps_key_bytes = rows.keeps_key_bytes;
    target.keeps_value_bytes = rows.keeps_value_bytes;

    plan::Chain operations = spread(std::move(rows)).input.branches.front().operations;
    // The statement's projection changes nothing, unless it puts routing columns last.
    const plan::Writing& writing = catalog_.plan().streams[stream].writing;
    if (writing.topic_column || writing.headers_column)
      operations.insert(operations.end(), selected.operations.begin(), selected.operations.end());
    return {.operations = std::move(operations), .sink = std::move(query)};
  }

  [[nodiscard]] std::size_t root_of(std::size_t step) const {
    while (graph_.steps[step].is_plain) step = graph_.steps[step].inputs.front();
    return step;
  }

  /// The operations that a plain step adds.
  [[nodiscard]] plan::Chain operations_of(std::size_t step) const {
    const plan::Chain& all = rows_[step].input.branches.front().operations;
    const plan::Chain& earlier = rows_[graph_.steps[step].inputs.front()].input.branches.front().operations;
    return {all.begin() + std::ssize(earlier), all.end()};
  }

  /// The way from the step to those outlets, which lie at it or after it. Rows reach them in their order.
  plan::Side way_to(std::size_t step, const std::vector<std::size_t>& outlets) const {
    std::vector<plan::Side> ways;
    std::vector<std::size_t> taken;
    for (const std::size_t outlet : outlets) {
      if (graph_.outlets[outlet].step == step) {
        const Ending& ending = endings_[outlet];
        ways.push_back({.operations = ending.operations, .target = plan::Nowhere()});
        if (ending.sink) ways.back().target = std::get<plan::ToStream>(ending.sink->target);
        continue;
      }
      const std::size_t next = next_towards(outlet, step);
      if (std::ranges::contains(taken, next)) continue;
      taken.push_back(next);
      std::vector<std::size_t> beyond = outlets;
      std::erase_if(beyond, [&](std::size_t other) { return next_towards(other, step) != next; });
      plan::Side& way = ways.emplace_back(way_to(next, beyond));
      const plan::Chain first = operations_of(next);
      way.operations.insert(way.operations.begin(), first.begin(), first.end());
    }
    plan::Side last = std::move(ways.back());
    ways.pop_back();
    for (plan::Side& side : std::views::reverse(ways)) {
      last.operations.insert(last.operations.begin(),
                             std::make_shared<const plan::Operation>(
                                 plan::Fork{std::make_shared<const plan::Side>(std::move(side))}));
    }
    return last;
  }

  /// `step` itself, if the outlet is there.
  [[nodiscard]] std::size_t next_towards(std::size_t outlet, std::size_t step) const {
    std::size_t at = graph_.outlets[outlet].step;
    while (at != step && graph_.steps[at].inputs.front() != step) at = graph_.steps[at].inputs.front();
    return at;
  }

  /// State goes by its query's name, so a query that has any is never told from another by a number.
  std::string name_for(const std::vector<std::size_t>& outlets, bool has_state) {
    std::string given;
    std::optional<std::string> topic;
    for (const std::size_t outlet : outlets) {
      const std::string& own = graph_.outlets[outlet].options.name;
      if (given.empty()) given = own;
      if (!own.empty() && own != given) refuse_two("names");
      if (!topic) topic = graph_.outlets[outlet].topic;
    }
    const std::string wanted = given.empty() ? topic.value_or("for-each") : given;
    std::string name = free_name(wanted, catalog_);
    if (name == wanted || (given.empty() && !has_state)) return name;
    throw UsageError(
        "two queries would be named " + quote(wanted),
        R"(give one another name, as in to("topic", {.name = "totals"}) or for_each(f, "totals"))");
  }

  void add_query(std::size_t root) {
    std::vector<std::size_t> outlets;
    std::vector<plan::Query*> sinks;
    for (std::size_t outlet = 0; outlet < graph_.outlets.size(); ++outlet) {
      if (root_of(graph_.outlets[outlet].step) != root) continue;
      outlets.push_back(outlet);
      if (endings_[outlet].sink) sinks.push_back(&*endings_[outlet].sink);
    }
    const plan::Side way = way_to(root, outlets);
    plan::Query query{.name = name_for(outlets, plan::has_state(rows_[root].input.branches))};
    std::visit([&](const auto& target) { query.target = target; }, way.target);
    const auto* own = std::get_if<plan::ToStream>(&way.target);
    for (const plan::Query* sink : std::views::reverse(sinks)) {
      const auto& target = std::get<plan::ToStream>(sink->target);
      if (own == nullptr || own->stream != target.stream)
        query.side_sinks.insert(query.side_sinks.begin(), target);
      add_choices(sink->dead_letter_choices, query.dead_letter_choices);
    }
    if (query.dead_letter_choices.topic) query.dead_letter_choices.topic->span = {};
    query.branches = rows_[root].input.branches;
    for (plan::Branch& branch : query.branches)
      branch.operations.insert(branch.operations.end(), way.operations.begin(), way.operations.end());
    within("the way to " + query.name, [&] { catalog_.count_operations(query.branches, {}); });
    catalog_.plan().queries.push_back(std::move(query));
  }

  const detail::Graph& graph_;
  plan::Catalog& catalog_;
  std::vector<Rows> rows_;       // by step
  std::vector<bool> leads_out_;  // by step
  std::vector<Ending> endings_;  // by outlet
};

}  // namespace

void add_queries(const detail::Graph& graph, plan::Catalog& catalog) { QueryMaker(graph, catalog).add_all(); }

}  // namespace weir::library
