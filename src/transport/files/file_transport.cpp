#include "transport/files/file_transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <typeinfo>

#include "transport/files/outputs.hpp"
#include "transport/files/relay.hpp"
#include "transport/files/routes.hpp"
#include "transport/files/source.hpp"
#include "transport/files/text_source.hpp"

namespace weir::files {
namespace {

using runtime::Topic;
using runtime::TopicId;

/// The input files, one after another.
class Inputs {
 public:
  /// Opens them all, so that none turns out to be missing once output has begun.
  Inputs(std::span<const InputRoute> routes, const runtime::Topology& topology, runtime::Progress& progress,
         const StopCheck& stop)
      : routes_(routes), topology_(topology), progress_(progress) {
    files_.reserve(routes.size());
    std::uint64_t bytes = 0;
    for (const InputRoute& route : routes) {
      const InputFile& file = files_.emplace_back(route.path, stop);
      if (route.topic) fed_by_rows_.push_back(*route.topic);
      if (!file.is_regular()) continue;
      open_text(file.bytes(), file.name());  // refuses a file that is not text
      bytes += file.size();
    }
    if (can_be_read_again()) progress.total = bytes;
  }

  [[nodiscard]] std::span<const InputFile> files() const { return files_; }
  [[nodiscard]] bool can_be_read_again() const { return std::ranges::all_of(files_, &InputFile::is_regular); }
  [[nodiscard]] bool interrupted() const { return interrupted_; }

  bool read(Batch& batch) {
    while (!source_ || !source_->read(batch)) {
      interrupted_ = source_ && source_->interrupted();
      if (interrupted_ || next_ == files_.size()) return false;
      const InputFile& file = files_[next_];
      const std::optional<TopicId> topic = routes_[next_++].topic;
      source_ = topic ? open_row_file(file, topology_, *topic, progress_.done)
                      : open_record_file(file, topology_, fed_by_rows_, progress_.done);
    }
    return true;
  }

 private:
  std::span<const InputRoute> routes_;
  const runtime::Topology& topology_;
  runtime::Progress& progress_;
  std::vector<InputFile> files_;
  std::vector<TopicId> fed_by_rows_;
  std::size_t next_ = 0;
  std::unique_ptr<Source> source_;
  bool interrupted_ = false;
};

int worker_count(const runtime::Topology& topology, const runtime::Run& run) {
  // Offsets in a topic that the script feeds itself are counted by one set of tasks.
  const bool feeds_itself = std::ranges::any_of(
      topology.topics, [](const Topic& topic) { return topic.is_read && topic.is_written(); });
  return feeds_itself ? 1 : run.options().workers;
}

/// Moves every record from the inputs to the outputs, and completes those. Returns the description
/// of the bad record, if the run is to fail at one.
std::optional<std::string> transfer(Inputs& inputs, Relay& relay, int workers, Outputs& outputs,
                                    runtime::Run& run) {
  const bool is_live = !inputs.can_be_read_again();
  std::optional<std::string> failure;
  bool satisfied = run.console().satisfied();

  const auto deliver = [&](const runtime::Output& out) {
    outputs.write(out.records);
    if (is_live || !out.console.empty()) outputs.flush();
    if (!out.console.empty()) run.console().show(out.console);
    run.count(out.tally);  // also for staged files, since the progress bar shows these counts
    satisfied = run.console().satisfied();
    if (!satisfied) failure = out.failure;  // else the bad record lies beyond the last LIMIT
    return !failure && !satisfied;
  };
  if (!satisfied)
    relay.run(workers, {.read = [&](Batch& batch) { return inputs.read(batch); }, .deliver = deliver});

  if (inputs.interrupted() && !is_live && !failure && !satisfied)
    throw RunError("stopped before the end of the input");
  outputs.finish();
  return failure;
}

}  // namespace

void FileTransport::run(const runtime::Pipeline& pipeline, runtime::Run& run) {
  const runtime::Topology& topology = pipeline.topology();
  const Routes routes = Routes::plan(options_, topology);
  runtime::Wiring wiring = routes.wiring(topology);
  wiring.fail_on_error = run.options().fail_on_error;

  Relay relay(pipeline, wiring);
  const StopCheck stop = [&] { return run.stop_requested() || relay.is_over(); };
  Inputs inputs(routes.inputs, topology, run.progress(), stop);
  routes.refuse_overwrites(topology, inputs.files(), options_.protected_files);
  Outputs outputs(routes.outputs, topology, /*staged=*/inputs.can_be_read_again(), stop);

  const auto abandon = [&] {
    outputs.abandon();
    written_ = outputs.written();
  };
  std::optional<std::string> failure;
  try {
    failure = transfer(inputs, relay, worker_count(topology, run), outputs, run);
  } catch (const RunError& error) {
    abandon();
    // An error of a narrower kind, such as OutputClosed, means something to whoever catches it.
    if (typeid(error) != typeid(RunError) || !outputs.left_files_unchanged()) throw;
    throw RunError(fmt::format("{}; the output files were left as they were", error.what()), error.hint());
  } catch (...) {
    abandon();
    throw;
  }
  written_ = outputs.written();
  if (failure) throw RunError(*failure);
}

}  // namespace weir::files
