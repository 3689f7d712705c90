#include "cli/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/utf8.hpp"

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

}  // namespace

std::string summarize(const runtime::Topology& topology, const runtime::Tally& totals,
                      std::chrono::duration<double> elapsed, std::span<const files::WrittenFile> written) {
  std::vector<Line> lines = {{"", "in", "out", "filtered", "dead letters"}};
  std::string trouble;
  const runtime::StepCounts nothing;
  for (std::size_t id = 0; id < topology.steps.size(); ++id) {
    const runtime::Step& step = topology.steps[id];
    const runtime::StepCounts& counts = id < totals.steps.size() ? totals.steps[id] : nothing;
    const std::string name = printable(step.name);
    const bool is_further_step = step.kind == Kind::repartitioned || step.kind == Kind::timed;
    if (is_further_step && counts.in == 0) continue;
    lines.push_back({label_of(step.kind, name), with_commas(counts.in), with_commas(counts.out),
                     with_commas(counts.filtered), with_commas(counts.dead_letter_count())});
    if (counts.written > counts.out) {
      trouble += fmt::format("{}: turned {} into {}, a ratio of {:.2f} out to 1 in\n", name,
                             count_of(counts.in, "record"), with_commas(counts.written),
                             static_cast<double>(counts.written) / static_cast<double>(counts.in));
    }
    trouble += describe_trouble(name, counts);
  }

  std::string text =
      fmt::format("read {} in {:.2f} s\n", count_of(totals.records, "record"), elapsed.count());
  text += lay_out(lines) + trouble;
  for (const files::WrittenFile& file : written) {
    if (file.path != "-") text += fmt::format("wrote {}\n", printable(file.path.string()));
  }
  return text;
}

}  // namespace weir::cli
