#include "transport/files/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"

namespace weir::files {
namespace {

namespace fs = std::filesystem;
using runtime::Topic;
using runtime::TopicId;
using runtime::Topology;

struct Direction {
  std::string_view flag;
  std::string_view verb;
  bool (*includes)(const Topic&);
};

constexpr Direction reading = {"--input", "read", can_be_fed};
constexpr Direction writing = {"--output", "write", can_be_saved};

UsageError unknown_topic(const std::string& name, const Topology& topology, const Direction& direction) {
  std::vector<std::string> known;
  for (const Topic& topic : topology.topics) {
    if (direction.includes(topic)) known.push_back(topic.name);
  }
  std::string hint = suggest(name, known);
  if (hint.empty() && !known.empty()) hint = fmt::format("it {}s {}", direction.verb, fmt::join(known, ", "));
  return UsageError(fmt::format("{} names the topic {}, which the script does not {}", direction.flag,
                                quote(name), direction.verb),
                    hint);
}

UsageError named_twice(const std::string& name, const Direction& direction) {
  return UsageError(fmt::format("{} names the topic {} twice", direction.flag, quote(name)),
                    "a topic has one file");
}

/// The file given for each topic, by TopicId.
std::vector<std::optional<fs::path>> by_topic(std::span<const TopicFile> files, const Topology& topology,
                                              const Direction& direction) {
  std::vector<std::optional<fs::path>> paths(topology.topics.size());
  for (const TopicFile& file : files) {
    const std::optional<TopicId> id = topology.find_topic(file.topic);
    if (!id || !direction.includes(topology.topics[*id]))
      throw unknown_topic(file.topic, topology, direction);
    if (paths[*id]) throw named_twice(file.topic, direction);
    paths[*id] = file.path;
  }
  return paths;
}

void refuse_shared_standard_input(std::span<const InputRoute> routes) {
  const auto is_standard_input = [](const InputRoute& route) {
    return inherited_descriptor(route.path, STDIN_FILENO) == STDIN_FILENO;
  };
  if (std::ranges::count_if(routes, is_standard_input) > 1) {
    throw UsageError("standard input is given for two inputs, but it can be read only once");
  }
}

std::vector<InputRoute> plan_inputs(const Options& options, const Topology& topology) {
  const std::vector<std::optional<fs::path>> paths = by_topic(options.inputs, topology, reading);
  std::vector<InputRoute> routes;
  for (TopicId id = 0; id < paths.size(); ++id) {
    const Topic& topic = topology.topics[id];
    if (paths[id]) {
      const TopicFile& file = *std::ranges::find(options.inputs, topic.name, &TopicFile::topic);
      routes.push_back({.topic = id, .path = file.path, .read_ahead = file.read_ahead});
    } else if (topic.is_input() && !options.replay) {
      throw UsageError(
          fmt::format("the script reads the topic {}, but it has no input", quote(topic.name)),
          fmt::format("add --input {}=FILE, or use --replay or --brokers", printable(topic.name)));
    }
  }
  if (options.replay) routes.push_back({.path = *options.replay});
  refuse_shared_standard_input(routes);
  return routes;
}

/// Moves the outputs for topics that only a TOPIC_COLUMN can name out of `files`.
std::vector<OutputRoute> take_routed(std::vector<TopicFile>& files, const Topology& topology) {
  const auto router = std::ranges::find_if(topology.topics, &Topic::is_router);
  if (router == topology.topics.end()) return {};
  const auto is_routed = [&](const TopicFile& file) {
    return !topology.find_topic(file.topic) && is_valid_topic_name(file.topic);
  };
  std::vector<OutputRoute> routes;
  for (const TopicFile& file : files) {
    if (!is_routed(file)) continue;
    if (std::ranges::contains(routes, file.topic, &OutputRoute::name)) throw named_twice(file.topic, writing);
    routes.push_back({.topic = static_cast<TopicId>(router - topology.topics.begin()),
                      .name = file.topic,
                      .target = Target::locate(file.path),
                      .is_routed = true});
  }
  std::erase_if(files, is_routed);
  return routes;
}

/// Whether something else is written to the same stream.
bool is_shared(const OutputRoute& route, std::span<const OutputRoute> routes, const Topology& topology) {
  if (route.target.is_file()) return false;
  const bool prints =
      std::ranges::contains(topology.steps, runtime::Step::Kind::console, &runtime::Step::kind);
  if (prints && route.target.inherited == STDOUT_FILENO) return true;
  return std::ranges::count_if(routes,
                               [&](const OutputRoute& other) { return route.target.is(other.target); }) > 1;
}

/// A topic's rows are encoded once, so all the files that the user named for them must agree.
RowStyle choose_style(TopicId id, std::span<const OutputRoute> named, const Topology& topology) {
  const Topic& topic = topology.topics[id];
  const RowStyle usual = usual_style(topic);
  std::optional<RowStyle> chosen;
  const OutputRoute* chooser = nullptr;
  for (const OutputRoute& route : named) {
    if (route.is_routed ? !topic.is_router : route.topic != id) continue;
    std::optional<RowStyle> style = named_style(topic, route.target.path);
    const bool is_unfit = (usual.syntax == runtime::RowSyntax::avro && !route.target.is_file()) ||
                          (usual.has_header() && is_shared(route, named, topology));
    if (!style && is_unfit) style = RowStyle();
    if (!style) continue;
    if (chosen && chosen != style) {
      throw UsageError(fmt::format("{} and {} need different syntaxes, but both take rows from {}",
                                   chooser->target.name(), route.target.name(), quote(topic.name)),
                       "give them the same extension");
    }
    chosen = style;
    chooser = &route;
  }
  return chosen.value_or(usual);
}

/// Those that the user named, with the capture last.
std::vector<OutputRoute> named_outputs(const Options& options, const Topology& topology) {
  std::vector<TopicFile> files = options.outputs;
  std::vector<OutputRoute> routes = take_routed(files, topology);
  const std::vector<std::optional<fs::path>> paths = by_topic(files, topology, writing);
  for (TopicId id = 0; id < paths.size(); ++id) {
    if (paths[id])
      routes.push_back({.topic = id, .name = topology.topics[id].name, .target = Target::locate(*paths[id])});
  }
  if (options.capture) routes.push_back({.target = Target::locate(*options.capture)});
  return routes;
}

}  // namespace

std::vector<InputRoute> plan_some_inputs(std::span<const TopicFile> files, const Topology& topology) {
  const std::vector<std::optional<fs::path>> paths = by_topic(files, topology, reading);
  std::vector<InputRoute> routes;
  for (TopicId id = 0; id < paths.size(); ++id) {
    if (paths[id]) routes.push_back({.topic = id, .path = *paths[id]});
  }
  refuse_shared_standard_input(routes);
  return routes;
}

Routes Routes::plan(const Options& options, const Topology& topology) {
  Routes routes{.inputs = plan_inputs(options, topology), .outputs = named_outputs(options, topology)};
  if (options.output_dir || !options.capture) routes.folder = options.output_dir.value_or("out");
  const std::vector<OutputRoute> named = routes.outputs;
  const bool names_routed = std::ranges::any_of(named, &OutputRoute::is_routed);

  routes.styles.resize(topology.topics.size());
  for (TopicId id = 0; id < topology.topics.size(); ++id) {
    const Topic& topic = topology.topics[id];
    const bool is_named = std::ranges::contains(named, topic.name, &OutputRoute::name);
    if (!can_be_saved(topic) || !(is_named || routes.folder || (topic.is_router && names_routed))) continue;
    routes.styles[id] = choose_style(id, named, topology);
    if (!is_named && routes.folder) routes.outputs.push_back(routes.default_route(id, topic.name));
  }
  std::ranges::stable_sort(routes.outputs, {}, [](const OutputRoute& route) {
    return std::tuple(!route.topic, route.is_routed, route.topic);
  });
  return routes;
}

runtime::Wiring Routes::wiring(const Topology& topology) const {
  const bool captures = std::ranges::any_of(outputs, [](const OutputRoute& route) { return !route.topic; });
  runtime::Wiring wiring;
  for (TopicId id = 0; id < topology.topics.size(); ++id) {
    runtime::TopicWiring& topic = wiring.topics.emplace_back();
    topic.writes_records = captures || topology.topics[id].is_read;
    if (!styles[id]) continue;
    topic.writes_rows = styles[id]->syntax;
    topic.delimiter = styles[id]->delimiter;
  }
  return wiring;
}

const OutputRoute* Routes::find_routed(std::string_view name) const {
  const auto found = std::ranges::find(outputs, name, &OutputRoute::name);
  return found == outputs.end() ? nullptr : &*found;
}

OutputRoute Routes::default_route(TopicId sink, std::string_view name) const {
  return {.topic = sink,
          .name = std::string(name),
          .target = Target::locate(*folder / (std::string(name) + styles[sink]->extension())),
          .is_default = true};
}

}  // namespace weir::files
