#include "console/watched_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/log.hpp"
#include "console/site.hpp"
#include "plan/plan.hpp"

namespace weir::console {

std::unique_ptr<Server> listen(const std::optional<Access>& access) {
  return access ? std::make_unique<Server>(*access) : nullptr;
}

WatchedRun::WatchedRun(Watcher watcher, const runtime::Pipeline& pipeline,
                       const runtime::Run::Options& options, runtime::Console& console)
    : server_(std::move(watcher.server)) {
  if (!server_) {
    run_ = std::make_unique<runtime::Run>(options, console);
    return;
  }
  Graph graph = graph_of(pipeline);
  monitor_ = std::make_unique<runtime::Monitor>(graph.has_forks());
  run_ = std::make_unique<runtime::Run>(options, console, monitor_.get());
  site_ = std::make_unique<Site>(Title{.name = pipeline.plan().group, .is_on_kafka = watcher.is_on_kafka},
                                 std::move(graph), pipeline, *run_);
  server_->start({.answer = [this](const Request& request) { return site_->answer(request); },
                  .each_second = [this] { site_->tick(); }});
  const Access& access = server_->access();
  log::info(fmt::format("the console is at http://{}/", join_host_and_port(access.host, access.port)));
}

WatchedRun::~WatchedRun() = default;

}  // namespace weir::console
