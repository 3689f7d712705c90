#include "transport/kafka/kafka_transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/identity.hpp"
#include "transport/kafka/job.hpp"
#include "transport/kafka/loader.hpp"
#include "transport/kafka/start_up.hpp"
#include "transport/kafka/watches.hpp"
#include "transport/kafka/worker.hpp"

namespace weir::kafka {
namespace {

using runtime::TopicId;

/// Part of each worker's name. A static member that comes back gets its old partitions with no
/// rebalance, so one that now has other inputs must come as a stranger.
std::string fingerprint_of_inputs(const Layout& layout) {
  std::map<std::string, std::size_t> inputs;
  for (const PlacedTopic& topic : layout.topics) {
    if (topic.is_consumed) inputs[topic.name] = topic.partitions.size();
  }
  std::string text;
  for (const auto& [topic, partitions] : inputs) text += fmt::format("{}/{} ", topic, partitions);
  return fmt::format("{:08x}", rd_kafka_msg_partitioner_murmur2(nullptr, text.data(), text.size(), INT32_MAX,
                                                                nullptr, nullptr));
}

/// Whether there is nothing to wait for once the loads are done and the later stages have drained.
/// Without a file, a topic that INSERT ... VALUES writes to is a stream like any other.
bool ends_by_itself(const Layout& layout, bool has_files) {
  return std::ranges::none_of(layout.topics, [&](const PlacedTopic& topic) {
    return topic.is_consumed && !(has_files && topic.is_written);
  });
}

/// Runs the loaders and the workers, and beside them watches the topics, the group and the finish line.
class Supervisor {
 public:
  Supervisor(Job& job, const std::string& instance)
      : job_(job),
        identity_{.group = job.options.group, .instance = instance, .writer = random_name()},
        topic_watch_(job),
        group_watch_(job) {}

  /// Throws the first error of any thread, once all have stopped.
  void run(const RowFiles& files) {
    guard([&] {
      if (job_.finish_line != nullptr) draw_finish_line();
      write_literals();
      start_workers();
      if (!files.empty() && job_.run.stop_requested()) throw RunError("stopped before any file was loaded");
      for (const auto& file : files)
        start_loader(load_file(job_.pipeline.topology(), *file, identity_, job_.run));
      while (!job_.stopping() && !at_finish_line()) pause();
    });
    job_.run.request_stop();  // a task that waits for a registry listens to nothing else
    threads_.clear();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  /// If `work` fails, the job ends.
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      job_.over = true;
    }
  }

  void start_loader(std::unique_ptr<Load> load) {
    ++loading_;
    threads_.emplace_back([this, load = std::move(load)] {
      guard([&] {
        Loader(job_, *load).run();
        if (job_.finish_line != nullptr && load->is_complete()) job_.finish_line->note_loaded(load->topic());
      });
      --loading_;
    });
  }

  void write_literals() {
    const runtime::Topology& topology = job_.pipeline.topology();
    for (TopicId id = 0; id < topology.topics.size(); ++id) {
      if (topology.topics[id].is_literal()) start_loader(load_literals(topology, id, identity_));
    }
    while (loading_ > 0 && !job_.stopping()) pause();
  }

  void start_workers() {
    if (job_.layout.consumed().empty()) return;
    const std::string name = fmt::format("{}-{}", identity_.instance, fingerprint_of_inputs(job_.layout));
    for (int index = 0; index < job_.run.options().workers && !job_.stopping(); ++index) {
      threads_.emplace_back(
          [this, member = fmt::format("{}-{}", name, index)] { guard([&] { Worker(job_, member).run(); }); });
    }
  }

  void pause() {
    job_.cluster.serve_events();
    topic_watch_.check_if_due();
    if (topic_watch_.is_in_reach()) group_watch_.check_if_due();
    std::this_thread::sleep_for(timing::tick);
  }

  void draw_finish_line() {
    while (!job_.stopping()) {
      const Attempt<void> drawn = job_.finish_line->draw();
      if (drawn) return;
      job_.diagnostics.tolerate("read the end offsets", drawn.error());
      pause();
    }
  }

  bool at_finish_line() {
    if (job_.finish_line == nullptr) return false;
    const Attempt<bool> reached = job_.finish_line->reached();
    if (!reached) job_.diagnostics.tolerate("read the group's offsets", reached.error());
    return reached.value_or(false);
  }

  Job& job_;
  LoadIdentity identity_;
  TopicWatch topic_watch_;
  GroupWatch group_watch_;
  std::atomic<int> loading_ = 0;
  std::mutex mutex_;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;
};

}  // namespace

void KafkaTransport::run(const runtime::Pipeline& pipeline, runtime::Run& run) {
  const Settings settings(options_);
  if (options_.group.empty()) throw UsageError("a run on Kafka needs --group", "it names the application");
  const runtime::Topology& topology = pipeline.topology();
  if (std::ranges::none_of(topology.topics, &runtime::Topic::is_read)) {
    throw UsageError("the script reads no topic", "add a query or a PRINT");
  }
  const Identity identity(options_);
  Diagnostics diagnostics(settings);
  const Cluster cluster(settings, diagnostics);
  const Admin admin(options_, cluster, diagnostics, [&] { return run.stop_requested(); });

  std::vector<TopicId> from_files;
  from_files.reserve(files_.size());
  for (const auto& file : files_) from_files.push_back(file->facts().topic);
  Layout layout;
  try {
    layout = start_up(options_, settings, topology, from_files, admin);
  } catch (const Stopped&) {
    if (files_.empty()) return;
    throw;
  }
  diagnostics.started();
  RoutedTopics routed(layout, admin, diagnostics);
  layout.wiring.fail_on_error = run.options().fail_on_error;
  layout.wiring.open_route = [&](TopicId sink, std::string_view name) { return routed.open(sink, name); };

  FinishLine finish_line(topology, layout, routed, cluster, run.progress());
  const bool has_end = options_.until_end || ends_by_itself(layout, !files_.empty());
  const std::unique_ptr<state::Storage> storage = state::open_temporary(state::default_memory_bytes());
  Job job{.options = options_,
          .settings = settings,
          .pipeline = pipeline,
          .layout = layout,
          .routed = routed,
          .cluster = cluster,
          .storage = *storage,
          .run = run,
          .diagnostics = diagnostics,
          .finish_line = has_end ? &finish_line : nullptr};
  log::info(fmt::format("running in group {} as instance {}, {}, with {}", quote(options_.group),
                        identity.name(),
                        options_.guarantee == Guarantee::exactly_once ? "exactly once" : "at least once",
                        count_of(run.options().workers, "worker")));
  Supervisor(job, identity.name()).run(files_);
}

}  // namespace weir::kafka
