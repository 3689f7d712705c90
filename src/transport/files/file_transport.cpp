#include "transport/files/file_transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <typeinfo>

#include "runtime/local_state.hpp"
#include "transport/files/inputs.hpp"
#include "transport/files/lookout.hpp"
#include "transport/files/outputs.hpp"
#include "transport/files/overwrites.hpp"
#include "transport/files/relay.hpp"
#include "transport/files/route_gate.hpp"
#include "transport/files/routes.hpp"

namespace weir::files {
namespace {

using runtime::Topic;

int worker_count(const runtime::Topology& topology, const runtime::Run& run) {
  // Offsets in a topic that the script feeds itself are counted by one set of tasks.
  const bool feeds_itself = std::ranges::any_of(
      topology.topics, [](const Topic& topic) { return topic.is_read && can_be_saved(topic); });
  return feeds_itself || runtime::has_state(topology) ? 1 : run.options().workers;
}

void screen(Batch& batch, const Options& options) {
  if (!options.screen) return;
  auto next = batch.rejections.begin();
  for (std::size_t i = 0; i < batch.entries.size(); ++i) {
    if (next != batch.rejections.end() && next->entry == i) {
      ++next;
    } else if (Verdict fault = options.screen(batch.entries[i].record)) {
      next = batch.rejections.insert(next, Batch::Rejection{.entry = i, .fault = std::move(*fault)}) + 1;
    }
  }
}

/// Moves every record from the inputs to the outputs, and completes those. Returns the description
/// of the bad record, if the run is to fail at one.
std::optional<std::string> transfer(Inputs& inputs, Relay& relay, int workers, Outputs& outputs,
                                    const Options& options, runtime::Run& run) {
  const bool is_live = !inputs.can_be_read_again();
  std::optional<std::string> failure;
  bool satisfied = run.console().satisfied();
  std::atomic<bool> is_closing = false;
  bool stopped_closing = false;
  Lookout lookout(run.monitor(), is_live);

  const auto deliver = [&](const runtime::Output& out, const runtime::LocalTasks& tasks) {
    lookout.before_delivery();
    outputs.write(out.records);
    if (is_live || !out.console.empty()) outputs.flush();
    if (!out.console.empty()) run.console().show(out.console);
    if (options.watch) std::ranges::for_each(out.records, std::cref(options.watch));
    run.count(out.tally);  // also for staged files, since the progress bar shows these counts
    lookout.after_delivery(out, tasks);
    satisfied = run.console().satisfied();
    if (!satisfied) failure = out.failure;  // else the bad record lies beyond the last LIMIT
    stopped_closing = is_closing && run.stop_requested();
    return !failure && !satisfied && !stopped_closing;
  };
  const auto read = [&](Batch& batch) {
    if (!inputs.read(batch)) return false;
    screen(batch, options);
    return true;
  };
  const auto ending = [&] {
    is_closing = options.ending == runtime::Ending::close && !run.stop_requested();
    return is_closing ? runtime::Ending::close : runtime::Ending::leave_open;
  };
  if (!satisfied)
    relay.run(workers, {.read = read, .ending = ending, .deliver = deliver, .read_may_wait = is_live});

  const bool is_unclosed = options.ending == runtime::Ending::close && (!is_closing || stopped_closing);
  if ((inputs.interrupted() || is_unclosed) && !is_live && !failure && !satisfied)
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
  const runtime::LocalState state(pipeline, run.options().memory_bytes);
  wiring.global_tables = state.global_tables();

  Relay relay(pipeline, wiring, state.storage());
  const StopCheck stop = [&] { return run.stop_requested() || relay.is_over(); };
  Inputs inputs(routes.inputs, pipeline, run.progress(), stop);
  if (!options_.allows_untimed_rows) inputs.require_times();
  if (topology.follows_wall_clock) inputs.when_quiet([&] { relay.idle(); });
  const OverwriteGuard guard(routes.outputs, topology, inputs.files(), options_.protected_files);
  RouteGate gate(routes, guard);
  wiring.open_route = [&](runtime::TopicId sink, std::string_view name) { return gate.open(sink, name); };
  Outputs outputs(routes, topology, /*staged=*/inputs.can_be_read_again(), stop);

  const auto abandon = [&] {
    outputs.abandon();
    written_ = outputs.written();
  };
  std::optional<std::string> failure;
  try {
    wiring.placement = inputs.place();
    failure = transfer(inputs, relay, worker_count(topology, run), outputs, options_, run);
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
