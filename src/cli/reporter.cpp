#include "cli/reporter.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/log.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"
#include "cli/standard_streams.hpp"

namespace weir::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto frame_time = 100ms;
/// A run shorter than this leaves its trouble to the closing summary.
constexpr auto first_log_after = 2s;
constexpr auto log_interval = 30s;
constexpr std::size_t kinds_of_trouble = fault_stage_names.size() + 1;
constexpr std::size_t bar_width = 24;
constexpr std::string_view wipe_line = "\r\x1b[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Reporter::Reporter(const runtime::Topology& topology, runtime::Run& run, bool draws_bar)
    : topology_(topology),
      run_(run),
      draws_bar_(draws_bar && log::format() == log::Format::text),
      logged_(topology.steps.size() * kinds_of_trouble, {.next = start_ + first_log_after}),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Reporter::work(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, frame_time, [&] { return stop.stop_requested(); })) {
    const runtime::Tally totals = run_.totals();
    log_trouble(totals);
    log::catch_up();
    if (draws_bar_) draw_bar(totals);
  }
  if (!draws_bar_) return;
  const runtime::Tally totals = run_.totals();
  if (totals.records > 0) draw_bar(totals);
  write_message(totals.records > 0 ? "\n" : wipe_line);
}

void Reporter::log_trouble(const runtime::Tally& totals) {
  const Clock::time_point now = Clock::now();
  for (std::size_t step = 0; step < totals.steps.size(); ++step) {
    const runtime::StepCounts& counts = totals.steps[step];
    for (std::size_t kind = 0; kind < kinds_of_trouble; ++kind) {
      const bool is_dead_letter = kind < counts.dead_letters.size();
      const runtime::Incidents& incidents =
          is_dead_letter ? counts.dead_letters[kind] : counts.failed_expressions;
      Logged& logged = logged_[(step * kinds_of_trouble) + kind];
      if (incidents.count == logged.count || now < logged.next) continue;

      const std::string what =
          is_dead_letter
              ? fmt::format("{} ({})", count_of(incidents.count, "dead letter"), fault_stage_names[kind])
              : count_of(incidents.count, "failed expression");
      log::warn(fmt::format("{}: {} so far{}", topology_.steps[step].name, what,
                            logged.count == 0 ? ", the first at " + incidents.first : ""));
      logged = {.count = incidents.count, .next = now + log_interval};
    }
  }
}

void Reporter::draw_bar(const runtime::Tally& totals) const {
  std::string line;
  if (const std::uint64_t total = run_.progress().total; total > 0) {
    const double share =
        std::min(1.0, static_cast<double>(run_.progress().done) / static_cast<double>(total));
    const std::string filled(static_cast<std::size_t>(share * bar_width), '#');
    line = fmt::format("[{:<{}}] {:3}%  ", filled, bar_width, static_cast<int>(share * 100));
  }
  std::uint64_t dead_letters = 0;
  for (const runtime::StepCounts& step : totals.steps) dead_letters += step.dead_letter_count();
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(totals.records) / elapsed.count());
  line += fmt::format("{}, {}, {}/s", count_of(totals.records, "record"),
                      count_of(dead_letters, "dead letter"), with_commas(rate));
  // A line that wraps could not be wiped.
  write_message(std::string(wipe_line) + line.substr(0, terminal_width() - 1));
}

}  // namespace weir::cli
