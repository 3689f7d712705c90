#include "cli/query_report.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <string>

#include "base/text.hpp"
#include "cli/scripts.hpp"

namespace weir::cli {
namespace {

constexpr std::uint64_t most_shown = 10;
constexpr std::size_t reason_characters = 300;

}  // namespace

void QueryReport::add_dead_letter(std::string_view json) {
  if (++count_ > most_shown) return;
  const std::optional<json::Value> letter = parser_.parse(json);
  const auto field = [&](std::string_view name) {
    const std::optional<json::Value> value = letter ? letter->find(name) : std::nullopt;
    return value ? value->text() : std::string_view();
  };
  const std::string_view file = field("file");
  // A row that a join or a window made has no line.
  const std::string place =
      file.empty() ? "" : fmt::format("{} line {}: ", file == "-" ? "standard input" : file, field("line"));
  report("warning", place + printable(field("error"), reason_characters));
}

void QueryReport::finish(const runtime::Tally& totals,
                         const std::optional<std::filesystem::path>& saved_in) const {
  for (const runtime::StepCounts& step : totals.steps) {
    const runtime::Incidents& failed = step.failed_expressions;
    if (failed.count == 0) continue;
    report("warning",
           fmt::format("{} failed and gave NULL, {}at {}", count_of(failed.count, "expression"),
                       failed.count == 1 ? "" : "the first ", printable(failed.first, reason_characters)));
  }
  if (count_ == 0) return;
  std::string message =
      fmt::format("left out {} of {}", with_commas(count_), count_of(totals.records, "record"));
  if (count_ > most_shown) message += fmt::format(", of which the first {} are listed", most_shown);
  if (saved_in) message += "; saved in " + saved_in->string();
  report("warning", message,
         saved_in ? "" : "--dead-letters FILE saves them, and --on-error fail stops at the first");
}

}  // namespace weir::cli
