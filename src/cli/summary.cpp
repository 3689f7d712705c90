#include "cli/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/log.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "cli/standard_streams.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t reason_characters = 300;

using Kind = runtime::Step::Kind;
using Line = std::array<std::string, 5>;

std::string label_of(Kind kind, const std::string& name) {
  switch (kind) {
    case Kind::dispatch: return "types  " + name;
    case Kind::source: return "source " + name;
    case Kind::query:
    case Kind::console: return "query  " + name;
    case Kind::repartitioned: return "query  " + name + ", repartitioned";
    case Kind::timed: return "query  " + name + ", as time passed";
  }
  std::unreachable();
}

std::string lay_out(const std::vector<Line>& lines) {
  std::array<std::size_t, std::tuple_size_v<Line>> widths{};
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], utf8::length(line[i]));
  }
  std::string text;
  for (const Line& line : lines) {
    text += fmt::format("  {:<{}}", line[0], widths[0]);
    for (std::size_t i = 1; i < line.size(); ++i) text += fmt::format("  {:>{}}", line[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string describe_trouble(const std::string& step, const runtime::StepCounts& counts) {
  std::string text;
  const auto add = [&](const runtime::Incidents& incidents, std::string_view noun, std::string_view detail) {
    if (incidents.count == 0) return;
    text += fmt::format("{}: {} {}, {} {}\n", step, count_of(incidents.count, noun), detail,
                        incidents.count == 1 ? "at" : "the first at",
                        printable(incidents.first, reason_characters));
  };
  for (std::size_t stage = 0; stage < counts.dead_letters.size(); ++stage) {
    add(counts.dead_letters[stage], "dead letter", fmt::format("({})", fault_stage_names[stage]));
  }
  add(counts.failed_expressions, "expression", "failed and gave NULL");
  return text;
}

bool is_shown(const runtime::Step& step, const runtime::StepCounts& counts) {
  return counts.in > 0 || (step.kind != Kind::repartitioned && step.kind != Kind::timed);
}

std::string as_table(const runtime::Topology& topology, const runtime::Tally& totals,
                     std::span<const files::WrittenFile> written) {
  std::vector<Line> lines = {{"", "in", "out", "filtered", "dead letters"}};
  std::string trouble;
  const runtime::StepCounts nothing;
  for (std::size_t id = 0; id < topology.steps.size(); ++id) {
    const runtime::Step& step = topology.steps[id];
    const runtime::StepCounts& counts = id < totals.steps.size() ? totals.steps[id] : nothing;
    const std::string name = printable(step.name);
    if (!is_shown(step, counts)) continue;
    lines.push_back({label_of(step.kind, name), with_commas(counts.in), with_commas(counts.out),
                     with_commas(counts.filtered), with_commas(counts.dead_letter_count())});
    if (counts.written > counts.out) {
      trouble += fmt::format("{}: turned {} into {}, a ratio of {:.2f} out to 1 in\n", name,
                             count_of(counts.in, "record"), with_commas(counts.written),
                             static_cast<double>(counts.written) / static_cast<double>(counts.in));
    }
    trouble += describe_trouble(name, counts);
  }

  std::string text = lay_out(lines) + trouble;
  for (const files::WrittenFile& file : written) {
    if (file.path != "-") text += fmt::format("wrote {}\n", printable(file.path.string()));
  }
  return text;
}

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::dispatch: return "types";
    case Kind::source: return "source";
    case Kind::query:
    case Kind::console: return "query";
    case Kind::repartitioned: return "repartitioned";
    case Kind::timed: return "timed";
  }
  std::unreachable();
}

std::string as_json(const runtime::Step& step, const runtime::StepCounts& counts) {
  std::vector<std::string> trouble;
  const auto add = [&](std::string_view kind, const runtime::Incidents& incidents) {
    if (incidents.count == 0) return;
    trouble.push_back(fmt::format(R"("{}":{{"count":{},"first":{}}})", kind, incidents.count,
                                  log::json_string(printable(incidents.first, reason_characters))));
  };
  for (std::size_t stage = 0; stage < counts.dead_letters.size(); ++stage)
    add(fault_stage_names[stage], counts.dead_letters[stage]);
  add("gave_null", counts.failed_expressions);
  return fmt::format(
      R"({{"kind":"{}","name":{},"in":{},"out":{},"filtered":{},"written":{},"dead_letters":{},"trouble":{{{}}}}})",
      name_of(step.kind), log::json_string(step.name), counts.in, counts.out, counts.filtered, counts.written,
      counts.dead_letter_count(), fmt::join(trouble, ","));
}

std::string as_members(const runtime::Topology& topology, const runtime::Tally& totals,
                       std::span<const files::WrittenFile> written) {
  std::vector<std::string> steps;
  std::uint64_t dead_letters = 0;
  const runtime::StepCounts nothing;
  for (std::size_t id = 0; id < topology.steps.size(); ++id) {
    const runtime::StepCounts& counts = id < totals.steps.size() ? totals.steps[id] : nothing;
    if (is_shown(topology.steps[id], counts)) steps.push_back(as_json(topology.steps[id], counts));
    dead_letters += counts.dead_letter_count();
  }
  std::vector<std::string> paths;
  for (const files::WrittenFile& file : written) {
    if (file.path != "-") paths.push_back(log::json_string(file.path.string()));
  }
  return fmt::format(R"(,"records":{},"dead_letters":{},"steps":[{}],"files":[{}])", totals.records,
                     dead_letters, fmt::join(steps, ","), fmt::join(paths, ","));
}

}  // namespace

void write_summary(const runtime::Topology& topology, const runtime::Tally& totals,
                   std::chrono::duration<double> elapsed, std::span<const files::WrittenFile> written) {
  log::finish();
  const std::string headline =
      fmt::format("read {} in {:.2f} s", count_of(totals.records, "record"), elapsed.count());
  if (log::format() == log::Format::text) {
    write_message(headline + '\n' + as_table(topology, totals, written));
  } else {
    log::write_json(
        log::Level::info, headline,
        fmt::format(R"(,"seconds":{:.3f}{})", elapsed.count(), as_members(topology, totals, written)));
  }
}

}  // namespace weir::cli
