#include "transport/kafka/kafka_transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/identity.hpp"
#include "transport/kafka/redrive_topic.hpp"
#include "transport/kafka/redriven_load.hpp"
#include "transport/kafka/rights.hpp"
#include "transport/kafka/start_up.hpp"
#include "transport/kafka/supervisor.hpp"
#include "transport/kafka/topic_rights.hpp"

namespace weir::kafka {
namespace {

using runtime::Topic;
using runtime::TopicId;

/// A disk that spoils what is rebuilt on it is broken.
constexpr int most_rebuilds = 3;

/// Whether there is nothing to wait for once the loads are done and the later stages have drained.
/// Without a file, a topic that INSERT ... VALUES writes to is a stream like any other.
bool ends_by_itself(const Layout& layout, bool has_files) {
  return std::ranges::none_of(layout.topics, [&](const PlacedTopic& topic) {
    return topic.is_consumed && !(has_files && topic.is_written);
  });
}

bool has_state(const runtime::Topology& topology) {
  return std::ranges::any_of(topology.topics, [](const Topic& topic) {
    return topic.is_global || topic.role == Topic::Role::changelog;
  });
}

std::unique_ptr<state::Storage> open_storage(const Identity& identity, const runtime::Topology& topology,
                                             std::size_t memory_bytes) {
  if (!identity.store()) return state::open_temporary(memory_bytes);
  std::unique_ptr<state::Storage> storage = state::open_folder(*identity.store(), memory_bytes);
  storage->sweep([&](std::string_view name) { return topology.find_topic(name).has_value(); });
  return storage;
}

/// A load of a group that is finished, which may only turn out to be complete.
class FinishedLoad final : public Load {
 public:
  FinishedLoad(std::unique_ptr<Load> load, const Options& options)
      : load_(std::move(load)), options_(options) {}

  [[nodiscard]] TopicId topic() const override { return load_->topic(); }
  [[nodiscard]] std::string name() const override { return load_->name(); }
  [[nodiscard]] bool is_fleeting() const override { return load_->is_fleeting(); }
  std::uint64_t catch_up(const Bookmarks& bookmarks) override { return load_->catch_up(bookmarks); }
  [[nodiscard]] std::span<const InputRow> pending() override {
    if (!load_->pending().empty()) throw group_is_finished(options_, "there are new rows to load");
    return {};
  }
  [[nodiscard]] Bookmarks bookmarks_after(std::size_t count) const override {
    return load_->bookmarks_after(count);
  }
  [[nodiscard]] bool is_complete() const override { return load_->is_complete(); }
  void conclude(std::uint64_t written) const override { load_->conclude(written); }

 private:
  std::unique_ptr<Load> load_;
  const Options& options_;
};

/// All must outlive the result.
Course plan_course(const Options& options, const runtime::Topology& topology, const Layout& layout,
                   const RowFiles& files, const Identity& identity, const RedriveTopic& redrive,
                   runtime::Run& run) {
  const LoadIdentity loader{.group = options.group, .instance = identity.name(), .writer = random_name()};
  const auto guarded = [&options, &layout](std::unique_ptr<Load> load) -> std::unique_ptr<Load> {
    if (!layout.is_finished) return load;
    return std::make_unique<FinishedLoad>(std::move(load), options);
  };
  Course course{.instance = identity.name()};
  for (TopicId id = 0; id < topology.topics.size(); ++id) {
    if (topology.topics[id].is_literal())
      course.literals.push_back(guarded(load_literals(topology, id, loader)));
  }
  if (files.empty()) return course;
  course.open_files = [&topology, &files, &redrive, &run, loader, guarded] {
    Course::Loads loads;
    loads.reserve(files.size());
    for (const auto& file : files) {
      const RowFile::Facts& facts = file->facts();
      loads.push_back(guarded(with_redriven_rows(load_file(topology, *file, loader, run),
                                                 topology.topics[facts.topic].name,
                                                 facts.lasting_name.value_or(""), redrive, loader.writer)));
    }
    return loads;
  };
  return course;
}

/// Repeats `attempt` if it finds the state corrupt, which empties the folder at its next opening.
bool rebuilding(const std::function<bool()>& attempt) {
  for (int rebuilds = 0;; ++rebuilds) {
    try {
      return attempt();
    } catch (const state::CorruptState& error) {
      if (rebuilds == most_rebuilds) {
        throw RunError(fmt::format("{}, even after {}", error.what(), count_of(rebuilds, "rebuild")),
                       "check the disk, or give --state-dir a folder on another");
      }
      log::warn(fmt::format("{}; rebuilding the state from the changelogs", error.what()));
    }
  }
}

}  // namespace

void KafkaTransport::run(const runtime::Pipeline& pipeline, runtime::Run& run) {
  const runtime::Topology& topology = pipeline.topology();
  const std::size_t memory_bytes = run.options().memory_bytes.value_or(state::default_memory_bytes());
  std::optional<std::size_t> worker_bytes;
  if (has_state(topology) || run.options().memory_bytes)
    worker_bytes = memory_bytes / (static_cast<std::size_t>(run.options().workers) + files_.size());
  if (options_.group.empty()) throw UsageError("a run on Kafka needs --group", "it names the application");
  if (options_.close && !options_.until_end) throw UsageError("--close needs --until-end");
  if (std::ranges::none_of(topology.topics, &Topic::is_read)) {
    throw UsageError("the script reads no topic", "add a query or a PRINT");
  }
  Connection connection(options_, [&] { return run.stop_requested(); }, worker_bytes);
  const Identity identity(options_, has_state(topology));

  std::vector<TopicId> from_files;
  from_files.reserve(files_.size());
  for (const auto& file : files_) from_files.push_back(file->facts().topic);
  GroupRecord record(connection, topology);
  RedriveTopic redrive(connection, topology);
  Layout layout;
  try {
    layout = start_up(connection, pipeline, from_files, record);
    redrive.insist();
  } catch (const Stopped&) {
    if (files_.empty()) return;
    throw;
  }
  if (layout.is_finished && !layout.bookmarks) {
    log::info(fmt::format("group {} is already finished, so there is nothing to do", quote(options_.group)));
    return;
  }
  connection.diagnostics.started();
  RoutedTopics routed(layout, connection.admin, connection.diagnostics);
  layout.wiring.fail_on_error = run.options().fail_on_error;
  layout.wiring.open_route = [&](TopicId sink, std::string_view name) { return routed.open(sink, name); };

  FinishLine finish_line(topology, layout, routed, connection.cluster, run.progress(),
                         options_.close ? runtime::Ending::close : runtime::Ending::leave_open);
  const bool has_end = options_.until_end || ends_by_itself(layout, !files_.empty());
  Course course = plan_course(options_, topology, layout, files_, identity, redrive, run);
  log::info(fmt::format("running in group {} as instance {}, {}, with {}", quote(options_.group),
                        identity.name(),
                        options_.guarantee == Guarantee::exactly_once ? "exactly once" : "at least once",
                        count_of(run.options().workers, "worker")));
  const bool has_arrived = rebuilding([&] {
    const std::unique_ptr<state::Storage> storage = open_storage(identity, topology, memory_bytes);
    std::optional<runtime::GlobalTables> tables;
    if (std::ranges::any_of(topology.topics, &Topic::is_global))
      layout.wiring.global_tables = &tables.emplace(pipeline, *storage);
    Job job{.options = options_,
            .settings = connection.settings,
            .pipeline = pipeline,
            .layout = layout,
            .routed = routed,
            .cluster = connection.cluster,
            .storage = *storage,
            .run = run,
            .diagnostics = connection.diagnostics,
            .redrive = redrive,
            .finish_line = has_end ? &finish_line : nullptr};
    try {
      return Supervisor(job, course).run();
    } catch (const Denied&) {
      check_topic_rights(connection.cluster, layout, routed.partitions());  // it knows better which topic
      throw;
    }
  });
  if (!options_.close) return;
  if (has_arrived) {
    record.finish();
  } else if (!layout.is_finished) {
    log::warn("stopped before the group was closed; finish it with --until-end --close");
  }
}

}  // namespace weir::kafka
