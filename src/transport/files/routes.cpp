#include "transport/files/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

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

constexpr Direction reading = {"--input", "read", [](const Topic& topic) { return topic.is_read; }};
constexpr Direction writing = {"--output", "write", [](const Topic& topic) { return topic.is_written(); }};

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

/// The file given for each topic, by TopicId.
std::vector<std::optional<fs::path>> by_topic(std::span<const TopicFile> files, const Topology& topology,
                                              const Direction& direction) {
  std::vector<std::optional<fs::path>> paths(topology.topics.size());
  for (const TopicFile& file : files) {
    const std::optional<TopicId> id = topology.find_topic(file.topic);
    if (!id || !direction.includes(topology.topics[*id]))
      throw unknown_topic(file.topic, topology, direction);
    if (paths[*id]) {
      throw UsageError(fmt::format("{} names the topic {} twice", direction.flag, quote(file.topic)),
                       "a topic has one file");
    }
    paths[*id] = file.path;
  }
  return paths;
}

std::vector<InputRoute> plan_inputs(const Options& options, const Topology& topology) {
  const std::vector<std::optional<fs::path>> paths = by_topic(options.inputs, topology, reading);
  std::vector<InputRoute> routes;
  for (TopicId id = 0; id < paths.size(); ++id) {
    const Topic& topic = topology.topics[id];
    if (paths[id]) {
      routes.push_back({.topic = id, .path = *paths[id]});
    } else if (topic.is_input() && !options.replay) {
      throw UsageError(
          fmt::format("the script reads the topic {}, but it has no input", quote(topic.name)),
          fmt::format("add --input {}=FILE, or use --replay or --brokers", printable(topic.name)));
    }
  }
  if (options.replay) routes.push_back({.path = *options.replay});
  const auto is_standard_input = [](const InputRoute& route) {
    return inherited_descriptor(route.path, STDIN_FILENO) == STDIN_FILENO;
  };
  if (std::ranges::count_if(routes, is_standard_input) > 1) {
    throw UsageError("standard input is given for two inputs, but it can be read only once");
  }
  return routes;
}

std::string default_name(const Topic& topic) {
  return topic.name + (topic.rows.syntax == runtime::RowSyntax::text ? ".txt" : ".jsonl");
}

std::vector<OutputRoute> plan_outputs(const Options& options, const Topology& topology) {
  const std::vector<std::optional<fs::path>> paths = by_topic(options.outputs, topology, writing);
  std::vector<OutputRoute> routes;
  for (TopicId id = 0; id < paths.size(); ++id) {
    const Topic& topic = topology.topics[id];
    if (paths[id]) {
      routes.push_back({.topic = id, .target = Target::locate(*paths[id])});
    } else if (topic.is_written() && (options.output_dir || !options.capture)) {
      const fs::path path = options.output_dir.value_or("out") / default_name(topic);
      routes.push_back({.topic = id, .target = Target::locate(path), .is_default = true});
    }
  }
  if (options.capture) routes.push_back({.target = Target::locate(*options.capture)});
  return routes;
}

/// Something that the run writes to, as a message puts it.
struct Writer {
  std::string what;
  const Target* target = nullptr;
  std::string hint = "nothing was changed; write to another file";

  [[noreturn]] void refuse(std::string_view other) const {
    throw UsageError(fmt::format("{}, {}, is also {}", what, target->name(), other), hint);
  }
};

Writer writer_of(const OutputRoute& route, const Topology& topology) {
  if (!route.topic) return {.what = "the capture", .target = &route.target};
  const std::string& topic = topology.topics[*route.topic].name;
  Writer writer{.what = "the output for " + quote(topic), .target = &route.target};
  if (route.is_default)
    writer.hint += fmt::format(" with --output {}=FILE or --output-dir DIR", printable(topic));
  return writer;
}

void refuse_reading_back(const Writer& writer, std::span<const InputFile> inputs,
                         std::span<const fs::path> protected_files) {
  for (const InputFile& input : inputs) {
    // A terminal or a socket does not give back what is written to it.
    if ((input.is_regular() || S_ISFIFO(input.status().st_mode)) && writer.target->is(input.status())) {
      writer.refuse(fmt::format("an input ({})", input.name()));
    }
  }
  for (const fs::path& path : protected_files) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && writer.target->is(status)) {
      writer.refuse(fmt::format("a file that the run depends on ({})", path.string()));
    }
  }
}

}  // namespace

Routes Routes::plan(const Options& options, const Topology& topology) {
  return {.inputs = plan_inputs(options, topology), .outputs = plan_outputs(options, topology)};
}

runtime::Wiring Routes::wiring(const Topology& topology) const {
  const bool captures = std::ranges::any_of(outputs, [](const OutputRoute& route) { return !route.topic; });
  runtime::Wiring wiring;
  for (const Topic& topic : topology.topics)
    wiring.topics.push_back({.writes_records = captures || topic.is_read});
  for (const OutputRoute& route : outputs) {
    if (route.topic) wiring.topics[*route.topic].writes_rows = runtime::RowSyntax::json;
  }
  return wiring;
}

void Routes::refuse_overwrites(const Topology& topology, std::span<const InputFile> files,
                               std::span<const fs::path> protected_files) const {
  std::vector<Writer> writers;
  writers.reserve(outputs.size() + 1);
  for (const OutputRoute& route : outputs) writers.push_back(writer_of(route, topology));
  std::optional<Target> console;
  if (std::ranges::contains(topology.steps, runtime::Step::Kind::console, &runtime::Step::kind)) {
    writers.push_back(
        {.what = "the place for printed rows", .target = &console.emplace(Target::locate("-"))});
  }

  for (std::size_t i = 0; i < writers.size(); ++i) {
    const Target& target = *writers[i].target;
    refuse_reading_back(writers[i], files, protected_files);
    for (const Writer& earlier : std::span(writers).first(i)) {
      if ((target.is_file() || earlier.target->is_file()) && target.is(*earlier.target)) {
        writers[i].refuse(fmt::format("{} ({})", earlier.what, earlier.target->name()));
      }
    }
  }
}

}  // namespace weir::files
