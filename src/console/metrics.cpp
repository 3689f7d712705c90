#include "console/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace weir::console {
namespace {

using runtime::Step;
using runtime::StepCounts;

/// Values by their labels. What has the same labels is added up, since a series may come only once.
using Counts = std::map<std::string, std::uint64_t>;
using Fractions = std::map<std::string, double>;

std::string label(std::string_view name, std::string_view value) {
  std::string out = fmt::format("{}=\"", name);
  for (const char c : printable(value)) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

std::string_view name_of(Step::Kind kind) {
  switch (kind) {
    case Step::Kind::dispatch: return "types";
    case Step::Kind::source: return "source";
    case Step::Kind::query:
    case Step::Kind::console: return "query";
    case Step::Kind::repartitioned: return "repartitioned";
    case Step::Kind::timed: return "timed";
  }
  std::unreachable();
}

class Exposition {
 public:
  Exposition(const Moment& moment, const Graph& graph, const runtime::Topology& topology)
      : moment_(moment), graph_(graph), topology_(topology) {
    add("weir_ready", "1 while /readyz answers 200.", Counts{{"", is_ready(moment.status) ? 1 : 0}});
    add_counts();
    add_inputs();
    add_state();
    add_commits();
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  void declare(std::string_view name, std::string_view help, std::string_view type) {
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  template <class Number>
  void add(std::string_view name, std::string_view help, const std::map<std::string, Number>& series) {
    declare(name, help, name.ends_with("_total") ? "counter" : "gauge");
    for (const auto& [labels, value] : series)
      text_ += labels.empty() ? fmt::format("{} {}\n", name, value)
                              : fmt::format("{}{{{}}} {}\n", name, labels, value);
  }

  [[nodiscard]] Counts by_step(std::uint64_t StepCounts::* count) const {
    Counts series;
    for (std::size_t id = 0; id < topology_.steps.size(); ++id) {
      const Step& step = topology_.steps[id];
      series[label("query", step.name) + ',' + label("step", name_of(step.kind))] +=
          moment_.totals.steps[id].*count;
    }
    return series;
  }

  [[nodiscard]] std::string labels_of(runtime::Vitals::Place place) const {
    return fmt::format("{},partition=\"{}\"", label("topic", topology_.topics[place.topic].name),
                       place.partition);
  }

  void add_counts() {
    add("weir_records_read_total", "Records from outside the script.", Counts{{"", moment_.totals.records}});
    add("weir_records_in_total", "Records that reached a step.", by_step(&StepCounts::in));
    add("weir_records_out_total", "Records that passed a step, or entered its state.",
        by_step(&StepCounts::out));
    add("weir_records_filtered_total", "Records that a step left out.", by_step(&StepCounts::filtered));
    add("weir_records_written_total", "Results that a step wrote.", by_step(&StepCounts::written));
    Counts letters;
    Counts failures;
    for (std::size_t id = 0; id < topology_.steps.size(); ++id) {
      const StepCounts& counts = moment_.totals.steps[id];
      const std::string query = label("query", topology_.steps[id].name);
      for (std::size_t stage = 0; stage < fault_stage_names.size(); ++stage)
        letters[query + ',' + label("stage", fault_stage_names[stage])] += counts.dead_letters[stage].count;
      failures[query] += counts.failed_expressions.count;
    }
    add("weir_dead_letters_total", "Records that became dead letters.", letters);
    add("weir_failed_expressions_total", "Expressions that failed and gave NULL.", failures);
  }

  void add_inputs() {
    Counts lags;
    for (const auto& [place, input] : moment_.condition.inputs) {
      if (input.lag) lags[labels_of(place)] = *input.lag;
    }
    add("weir_lag_records", "Offsets of a partition that are still to be processed.", lags);
    add("weir_input_progress_ratio", "How far a run with a known end has come.",
        moment_.progress ? Fractions{{"", *moment_.progress}} : Fractions());
  }

  void add_state() {
    Counts waiting;
    Counts entries;
    Counts bytes;
    Counts remaining;
    Fractions progress;
    Fractions watermarks;
    for (std::size_t id = 0; id < graph_.nodes.size(); ++id) {
      if (graph_.nodes[id].kind != Graph::Node::Kind::query) continue;
      const Condition::Query& query = moment_.condition.queries[id];
      const std::string name = label("query", graph_.nodes[id].name);
      waiting[name] += query.waiting;
      entries[name] += query.entries;
      bytes[name] += query.bytes;
      remaining[name] += query.to_restore - query.restored;
      progress[name] = query.restore_progress();
      for (const runtime::Vitals::Query& task : query.tasks) {
        if (!task.watermark) continue;
        const double seconds = static_cast<double>(*task.watermark) / 1000;
        double& least = watermarks.try_emplace(name + ',' + labels_of(task.place), seconds).first->second;
        least = std::min(least, seconds);
      }
    }
    add("weir_records_waiting", "Windows, rows and pattern keys that are held until time passes.", waiting);
    add("weir_watermark_seconds", "The event time that a task has reached, since 1970.", watermarks);
    add("weir_state_entries", "Entries of state, in memory and on disk.", entries);
    add("weir_state_bytes", "Their keys and values.", bytes);
    add("weir_restore_remaining_records", "Offsets still to be read from the changelogs that are open.",
        remaining);
    add("weir_restore_progress_ratio", "How far a restore has come, or 1 if there is none.", progress);
  }

  void add_commits() {
    const runtime::Monitor::Commits& commits = moment_.commits;
    constexpr std::string_view name = "weir_commit_duration_seconds";
    declare(name, "The time that a successful commit to Kafka took.", "histogram");
    std::uint64_t within = 0;
    for (std::size_t bucket = 0; bucket < commits.within.size(); ++bucket) {
      within += commits.within[bucket];
      text_ += fmt::format("{}_bucket{{le=\"{}\"}} {}\n", name,
                           runtime::Monitor::Commits::bounds_seconds[bucket], within);
    }
    text_ += fmt::format("{0}_bucket{{le=\"+Inf\"}} {1}\n{0}_sum {2}\n{0}_count {1}\n", name, commits.count,
                         commits.seconds);
    add("weir_commit_failures_total", "Commits that failed, or whose outcome was unknown.",
        Counts{{"", commits.failed}});
  }

  const Moment& moment_;
  const Graph& graph_;
  const runtime::Topology& topology_;
  std::string text_;
};

}  // namespace

std::string metrics_of(const Moment& moment, const Graph& graph, const runtime::Topology& topology) {
  return Exposition(moment, graph, topology).text();
}

}  // namespace weir::console
