#include "transport/kafka/kafka_transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/identity.hpp"
#include "transport/kafka/job.hpp"
#include "transport/kafka/watches.hpp"
#include "transport/kafka/worker.hpp"

namespace weir::kafka {
namespace {

/// Part of each worker's name. A static member that comes back gets its old partitions with no
/// rebalance, so one that now has other inputs must come as a stranger.
std::string fingerprint_of_inputs(const runtime::Topology& topology, const Layout& layout) {
  PartitionCounts inputs;
  for (runtime::TopicId id = 0; id < topology.topics.size(); ++id) {
    if (topology.topics[id].is_read) inputs[topology.topics[id].name] = layout.partitions[id];
  }
  std::string text;
  for (const auto& [topic, partitions] : inputs) text += fmt::format("{}/{} ", topic, partitions);
  return fmt::format("{:08x}", rd_kafka_msg_partitioner_murmur2(nullptr, text.data(), text.size(), INT32_MAX,
                                                                nullptr, nullptr));
}

/// Runs the workers, and beside them watches the topics, the group and the finish line.
class Supervisor {
 public:
  explicit Supervisor(Job& job) : job_(job), topic_watch_(job), group_watch_(job) {}

  /// Throws the first error of any thread, once all have stopped.
  void run(const std::string& name) {
    {
      std::vector<std::jthread> threads;
      guard([&] {
        if (job_.finish_line != nullptr) draw_finish_line();
        for (int index = 0; index < job_.run.options().workers && !job_.stopping(); ++index) {
          threads.emplace_back([this, member = fmt::format("{}-{}", name, index)] {
            guard([&] { Worker(job_, member).run(); });
          });
        }
        while (!job_.stopping() && !at_finish_line()) pause();
      });
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  /// However `work` ends, the job ends with it.
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
    job_.over = true;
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
      job_.tolerate("read the end offsets", drawn.error());
      pause();
    }
  }

  bool at_finish_line() {
    if (job_.finish_line == nullptr) return false;
    const Attempt<bool> reached = job_.finish_line->reached();
    if (!reached) job_.tolerate("read the group's offsets", reached.error());
    return reached.value_or(false);
  }

  Job& job_;
  TopicWatch topic_watch_;
  GroupWatch group_watch_;
  std::mutex mutex_;
  std::exception_ptr error_;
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
  const std::optional<Layout> layout = start_up(options_, topology, run, cluster, diagnostics);
  if (!layout) return;
  diagnostics.started();

  FinishLine finish_line(topology, layout->partitions, cluster, run.progress());
  Job job{.options = options_,
          .settings = settings,
          .pipeline = pipeline,
          .layout = *layout,
          .cluster = cluster,
          .run = run,
          .diagnostics = diagnostics,
          .finish_line = options_.until_end ? &finish_line : nullptr};
  log::info(fmt::format("running in group {} as instance {}, {}, with {}", quote(options_.group),
                        identity.name(),
                        options_.guarantee == Guarantee::exactly_once ? "exactly once" : "at least once",
                        count_of(run.options().workers, "worker")));
  Supervisor(job).run(fmt::format("{}-{}", identity.name(), fingerprint_of_inputs(topology, *layout)));
}

}  // namespace weir::kafka
