#include "console/condition.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "console/limits.hpp"

namespace weir::console {
namespace {

using runtime::Monitor;
using runtime::Vitals;

void add(const Vitals& vitals, const Graph& graph, const std::map<runtime::TopicId, std::size_t>& owners,
         Condition& condition) {
  for (const Vitals::Input& input : vitals.inputs) {
    condition.inputs[input.place] = {.position = input.position,
                                     .lag = input.end.transform([&](std::int64_t end) {
                                       return std::max<std::int64_t>(end - input.position, 0);
                                     }),
                                     .is_awaited = input.is_awaited};
  }
  for (const Vitals::Query& task : vitals.queries) {
    Condition::Query& query = condition.queries[graph.node_of_step[task.step]];
    query.tasks.push_back(task);
    query.waiting += task.waiting;
  }
  for (const Vitals::Store& store : vitals.stores) {
    Condition::Query& query = condition.queries[owners.at(store.changelog)];
    query.entries += store.entries;
    query.bytes += store.bytes;
  }
  for (const Vitals::Restore& restore : vitals.restores) {
    Condition::Query& query = condition.queries[owners.at(restore.place.topic)];
    query.is_restoring = true;
    query.restored += restore.done;
    query.to_restore += restore.total;
  }
}

}  // namespace

std::string_view name_of(Status status) {
  constexpr auto names = std::to_array<std::string_view>(
      {"starting", "joining", "restoring", "running", "standby", "unreachable", "stalled", "stopping"});
  return names[std::to_underlying(status)];
}

Status status_of(const Monitor::Snapshot& snapshot, bool is_stopping, Monitor::Clock::time_point now) {
  const auto any = [&](auto holds) { return std::ranges::any_of(snapshot.workers, holds); };
  if (is_stopping) return Status::stopping;
  if (!snapshot.is_kafka_in_reach) return Status::cut_off;
  if (snapshot.registry_wait > limits::registry_wait) return Status::stalled;
  switch (snapshot.stage) {
    case Monitor::Stage::starting: return Status::starting;
    case Monitor::Stage::loading_global_tables: return Status::restoring;
    case Monitor::Stage::started: return Status::running;
    case Monitor::Stage::left_to_workers: break;
  }
  if (any([&](const Monitor::Report& report) { return now - report.at > limits::silence; }))
    return Status::stalled;
  if (any([](const Monitor::Report& report) { return !report.vitals->restores.empty(); }))
    return Status::restoring;
  if (snapshot.workers.empty() ||
      any([](const Monitor::Report& report) { return report.vitals->is_joining; }))
    return Status::joining;
  return any([](const Monitor::Report& report) { return !report.vitals->inputs.empty(); })
             ? Status::running
             : Status::standing_by;
}

double Condition::Query::restore_progress() const {
  if (!is_restoring) return 1;
  return to_restore == 0 ? 0 : static_cast<double>(restored) / static_cast<double>(to_restore);
}

std::optional<std::int64_t> Condition::lag() const {
  std::optional<std::int64_t> sum;
  for (const auto& [place, input] : inputs) {
    if (input.lag) sum = sum.value_or(0) + *input.lag;
  }
  return sum;
}

Condition condition_of(const Monitor::Snapshot& snapshot, const Graph& graph) {
  std::map<runtime::TopicId, std::size_t> owners;
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    for (const runtime::TopicId changelog : graph.nodes[node].changelogs) owners[changelog] = node;
  }
  Condition condition;
  condition.queries.resize(graph.nodes.size());
  for (const Monitor::Report& report : snapshot.workers) add(*report.vitals, graph, owners, condition);
  for (Condition::Query& query : condition.queries) {
    std::ranges::sort(query.tasks, {}, [](const Vitals::Query& task) {
      return std::tuple(task.waiting == 0, task.watermark, task.place);
    });
  }
  return condition;
}

}  // namespace weir::console
