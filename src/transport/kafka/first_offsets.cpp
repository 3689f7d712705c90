#include "transport/kafka/first_offsets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/changes.hpp"
#include "types/temporal.hpp"

namespace weir::kafka {
namespace {

std::string describe(Start start) {
  if (start.at == Start::At::earliest) return "the earliest offsets";
  if (start.at == Start::At::latest) return "the latest offsets";
  std::string time;
  temporal::append_timestamp(time, start.millis);
  return time + 'Z';
}

/// The partitions that --from is about.
Partitions streams_of(const runtime::Topology& topology, const Layout& layout, bool with_tables) {
  Partitions all;
  for (runtime::TopicId id = 0; id < topology.topics.size(); ++id) {
    const runtime::Topic& topic = topology.topics[id];
    const PlacedTopic& placed = layout.topics[id];
    // Whatever a repartition topic holds was sent by the group, and must arrive.
    if (!placed.is_consumed || topic.is_internal() || (topic.is_table && !with_tables)) continue;
    all.insert(all.end(), placed.partitions.begin(), placed.partitions.end());
  }
  return all;
}

void announce(const Connection& connection, Start start, const Partitions& streams, const Partitions& all) {
  const Offsets committed = connection.group_offsets();
  const auto is_new = [&](const Partition& partition) { return !committed.contains(partition); };
  const auto new_streams = static_cast<std::size_t>(std::ranges::count_if(streams, is_new));
  const auto new_ones = static_cast<std::size_t>(std::ranges::count_if(all, is_new));
  const std::string group = quote(connection.options.group);
  if (all.empty()) {
    log::info("--from is ignored, as no topic is read from Kafka");
  } else if (new_ones == 0) {
    log::info(
        fmt::format("--from is ignored, as group {} has offsets and goes on from them; to start anew, use "
                    "another --group "
                    "or `{}`",
                    group, reset_command(connection.options)));
  } else if (new_streams > 0) {
    // Partitions that were added since the last run may hold records that nobody meant to skip.
    const bool may_surprise = new_streams < streams.size() && start.at != Start::At::earliest;
    (may_surprise ? log::warn : log::info)(
        fmt::format("starting from {} in {}{}", describe(start), count_of(new_streams, "partition"),
                    new_streams == streams.size()
                        ? ""
                        : fmt::format("; in the other {}, --from is ignored, as group {} has offsets",
                                      with_commas(streams.size() - new_streams), group)));
  }
  if (new_ones > new_streams) log::info("tables are read from their start, whatever --from says");
}

}  // namespace

Offsets offsets_for(const Admin& admin, const Cluster& cluster, Start start, const Partitions& partitions) {
  constexpr std::string_view action = "find where to start";
  const Mark mark = start.at == Start::At::earliest ? Mark::start : Mark::stable_end;
  // The ends come first, so that a record that arrives in between is not passed over.
  Offsets offsets = admin.require(action, admin.offsets_at(mark, partitions));
  if (start.at != Start::At::time) return offsets;
  const Offsets found = admin.insist(action, [&] { return cluster.offsets_since(start.millis, partitions); });
  for (const auto& [partition, position] : found)
    offsets[partition].offset = std::min(offsets[partition].offset, position.offset);
  return offsets;
}

Offsets choose_first_offsets(const Connection& connection, const runtime::Topology& topology,
                             const Layout& layout) {
  const Partitions all = streams_of(topology, layout, /*with_tables=*/true);
  const std::optional<Start>& start = connection.options.start;
  if (!start) {
    if (layout.start_policy != StartPolicy::latest) return {};
    return offsets_for(connection.admin, connection.cluster, {.at = Start::At::latest}, all);
  }
  // A table is all of its rows, however old.
  const bool is_earliest = start->at == Start::At::earliest;
  const Partitions streams = streams_of(topology, layout, /*with_tables=*/is_earliest);
  announce(connection, *start, streams, all);
  return is_earliest ? Offsets() : offsets_for(connection.admin, connection.cluster, *start, streams);
}

}  // namespace weir::kafka
