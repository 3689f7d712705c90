#include "console/site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "console/assets.hpp"
#include "console/metrics.hpp"

namespace weir::console {
namespace {

using Clock = runtime::Monitor::Clock;

/// The number in a name that has nothing else after `prefix`.
std::optional<std::size_t> number_after(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return std::nullopt;
  std::size_t number = 0;
  const auto [end, failure] = std::from_chars(name.begin() + prefix.size(), name.end(), number);
  return failure == std::errc() && end == name.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Site::Site(Title title, Graph graph, const runtime::Pipeline& pipeline, runtime::Run& run)
    : title_(std::move(title)),
      graph_(std::move(graph)),
      pipeline_(pipeline),
      run_(run),
      history_(figures_at(observe())) {}

Response Site::answer(const Request& request) {
  const std::string_view path = request.path();
  if (path == "/healthz") return {.body = "ok\n"};
  if (path == "/readyz") {
    const Status now = status();
    return {.code = is_ready(now) ? Code::ok : Code::unavailable, .body = fmt::format("{}\n", name_of(now))};
  }
  if (path == "/metrics") {
    return {.body = metrics_of(observe(), graph_, pipeline_.topology()),
            .type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  constexpr std::string_view folder = "/page/";
  if (path == "/" || path.starts_with(folder)) {
    const std::string_view name = path == "/" ? "index.html" : path.substr(folder.size());
    if (std::optional<Response> asset = find_asset(name)) return *std::move(asset);
    if (std::optional<std::string> data = page_data(name))
      return {.body = *std::move(data), .type = "application/json"};
  }
  return {.code = Code::not_found, .body = "weir serves /, /metrics, /healthz and /readyz\n"};
}

void Site::tick() {
  const Moment moment = observe();
  history_.add(figures_at(moment), moment);
}

Status Site::status() const {
  return status_of(run_.monitor()->snapshot(), run_.stop_requested(), Clock::now());
}

Moment Site::observe() const {
  const runtime::Monitor::Snapshot snapshot = run_.monitor()->snapshot();
  Moment moment;
  moment.at = Clock::now();
  moment.status = status_of(snapshot, run_.stop_requested(), moment.at);
  moment.totals = run_.totals();
  moment.totals.steps.resize(pipeline_.topology().steps.size());
  moment.condition = condition_of(snapshot, graph_);
  moment.commits = snapshot.commits;
  moment.writes = snapshot.writes;
  if (const std::uint64_t total = run_.progress().total; total > 0)
    moment.progress = std::min(1.0, static_cast<double>(run_.progress().done) / static_cast<double>(total));
  return moment;
}

const runtime::Excerpts& Site::excerpts() {
  excerpts_.add(run_.monitor()->collect());
  return excerpts_;
}

Figures Site::figures_at(const Moment& moment) {
  return figures_of(moment, graph_, pipeline_.topology(), excerpts());
}

std::optional<std::string> Site::page_data(std::string_view name) {
  if (name == "plan") return plan_json(title_, graph_, pipeline_.topology());
  if (name == "status") {
    const Moment moment = observe();
    return status_json(moment, figures_at(moment), history_, graph_, pipeline_.topology());
  }
  if (name == "reasons") return reasons_json(excerpts(), graph_);
  if (const std::optional<std::size_t> id = number_after("letters/", name))
    return letters_json(*id, excerpts(), graph_);
  const std::optional<std::size_t> node = number_after("results/", name);
  if (node && *node < graph_.nodes.size()) return results_json(*node, excerpts(), graph_, pipeline_);
  return std::nullopt;
}

}  // namespace weir::console
