#include "runtime/redelivery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.hpp"
#include "plan/plan.hpp"

namespace weir::runtime {
namespace {

using Kind = Step::Kind;

constexpr std::string_view by_position = " by position";

struct Namesake {
  StepId step = 0;
  /// A bare SELECT counts as a query.
  Kind kind = Kind::source;
  std::string role;
  /// Into Intake::readers, unless it is the dispatch.
  std::size_t reader = 0;
};

/// The steps of this name that can reject a record of the topic.
std::vector<Namesake> namesakes(const Topology& topology, TopicId topic, std::string_view name) {
  std::vector<Namesake> found;
  std::map<std::string, int> repeats;
  const Step* source = nullptr;
  std::size_t sources = 0;
  for (StepId id = 0; id < topology.steps.size(); ++id) {
    const Step& step = topology.steps[id];
    if (step.input != topic || step.kind == Kind::repartitioned || step.kind == Kind::timed) continue;
    if (step.kind == Kind::source) {
      source = &step;
      ++sources;
    }
    if (step.name != name) continue;
    if (step.kind == Kind::dispatch) {
      found.push_back({.step = id, .kind = Kind::dispatch, .role = "types"});
    } else if (source != nullptr) {
      std::string role = source == &step ? "source" : "query of " + source->name;
      if (const int count = ++repeats[role]; count > 1) role += fmt::format(" {}", count);
      found.push_back({.step = id,
                       .kind = source == &step ? Kind::source : Kind::query,
                       .role = std::move(role),
                       .reader = sources - 1});
    }
  }
  return found;
}

/// A letter without a role is from a time when one step had the name. Of those that have it now, it is taken
/// to be a source's before a query's.
void keep_those_meant(std::vector<Namesake>& steps, std::string_view role) {
  if (!role.empty()) {
    std::erase_if(steps, [&](const Namesake& step) { return step.role != role; });
    return;
  }
  for (const Kind kind : {Kind::source, Kind::query}) {
    if (!std::ranges::contains(steps, kind, &Namesake::kind)) continue;
    std::erase_if(steps, [&](const Namesake& step) { return step.kind != kind; });
    return;
  }
}

/// Whether `name` is `base` and a number, as the later ones of several INSERT INTO without a QUERY_ID are
/// named.
bool is_numbered(std::string_view name, std::string_view base) {
  if (!base.contains("-from-") || !name.starts_with(base)) return false;
  name.remove_prefix(base.size());
  return name.size() > 1 && name.front() == '-' &&
         name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

/// Such a name passes to another query when statements are moved, added or deleted.
bool is_positional(const Topology& topology, std::string_view name) {
  return std::ranges::any_of(topology.steps, [&](const Step& step) {
    return step.kind == Kind::query && (is_numbered(step.name, name) || is_numbered(name, step.name));
  });
}

bool reaches_table(const plan::Plan& plan, const plan::Intake& intake, const Namesake& step) {
  const auto is_table = [&](const plan::Intake::Reader& reader) {
    return plan.streams[reader.stream].table.has_value();
  };
  return step.kind == Kind::dispatch ? std::ranges::any_of(intake.readers, is_table)
                                     : is_table(intake.readers[step.reader]);
}

}  // namespace

Redelivery copy_of(const Redelivery& again, Arena& arena) {
  const auto copy_bytes = [&](const Bytes& bytes) { return bytes ? Bytes(arena.copy(*bytes)) : Bytes(); };
  Redelivery copy = again;
  Record& record = copy.record;
  for (std::string_view* text : {&copy.query, &copy.role, &copy.to, &record.topic, &record.file})
    *text = arena.copy(*text);
  record.key = copy_bytes(record.key);
  record.value = copy_bytes(record.value);
  if (record.headers.empty()) return copy;
  const std::span<Header> headers = arena.array<Header>(record.headers.size());
  for (std::size_t i = 0; i < headers.size(); ++i)
    headers[i] = {.name = arena.copy(record.headers[i].name), .value = copy_bytes(record.headers[i].value)};
  record.headers = headers;
  return copy;
}

std::string role_of(const Topology& topology, StepId step) {
  const std::vector<Namesake> steps =
      namesakes(topology, topology.steps[step].input, topology.steps[step].name);
  const auto own = std::ranges::find(steps, step, &Namesake::step);
  if (own == steps.end()) return "";
  if (is_positional(topology, topology.steps[step].name)) return own->role + std::string(by_position);
  return steps.size() > 1 ? own->role : "";
}

bool takes_redeliveries(const Topology& topology, TopicId topic) {
  return std::ranges::any_of(
      topology.steps, [&](const Step& step) { return step.input == topic && step.kind == Kind::source; });
}

std::expected<std::vector<StepId>, std::string> find_recipients(const plan::Plan& plan,
                                                                const Topology& topology,
                                                                const Redelivery& again) {
  const std::string_view name = again.record.topic;
  const std::optional<TopicId> topic = topology.find_topic(name);
  if (!topic || !takes_redeliveries(topology, *topic))
    return std::unexpected(fmt::format("no stream of the script reads topic {}", quote(name)));

  const bool is_redirected = !again.to.empty();
  const std::string_view query = is_redirected ? again.to : again.query;
  std::string_view role = again.role;
  const bool was_positional = role.ends_with(by_position);
  if (was_positional) role.remove_suffix(by_position.size());
  if ((was_positional && !is_redirected) || is_positional(topology, query)) {
    return std::unexpected(fmt::format(
        R"({} is a name by position, and may now be another query's; give each such INSERT INTO a QUERY_ID, )"
        R"(export the letter, and put the right name in its "to")",
        quote(query)));
  }

  std::vector<Namesake> steps = namesakes(topology, *topic, query);
  if (is_redirected && steps.size() <= 1) role = {};
  keep_those_meant(steps, role);
  if (steps.empty()) {
    return std::unexpected(fmt::format(
        R"(the script has no step {}{} that reads topic {}; an exported letter takes a new name in "to")",
        quote(query), role.empty() ? "" : " (" + printable(role) + ")", quote(name)));
  }
  const plan::Intake& intake = *std::ranges::find(plan.intakes, name, &plan::Intake::topic);
  std::vector<StepId> recipients;
  recipients.reserve(steps.size());
  for (const Namesake& step : steps) {
    if (reaches_table(plan, intake, step))
      return std::unexpected("it is a table's row, and could overwrite a later one with its key");
    recipients.push_back(step.step);
  }
  return recipients;
}

}  // namespace weir::runtime
