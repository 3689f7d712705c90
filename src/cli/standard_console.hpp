#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cli/table.hpp"
#include "runtime/run.hpp"

namespace weir::cli {

/// Shows rows on standard output: JSON lines, or tables on a terminal.
class StandardConsole final : public runtime::Console {
 public:
  /// The topology must outlive it.
  StandardConsole(const runtime::Topology& topology, bool as_tables);

  void show(std::span<const runtime::ConsoleRow> rows) override;
  [[nodiscard]] bool satisfied() const override { return satisfied_; }

  /// Moves the rows that INTERVAL or LIMIT held back from `out` to `filtered`.
  void correct(runtime::Tally& totals) const;

 private:
  struct Counts {
    std::uint64_t seen = 0;
    std::uint64_t shown = 0;
    std::uint64_t shown_by_statement = 0;
  };

  [[nodiscard]] bool takes_more(runtime::StepId step) const;
  [[nodiscard]] bool has_nothing_to_do() const;
  void append_tables(std::span<const runtime::ConsoleRow> rows);

  const runtime::Topology& topology_;
  bool as_tables_;
  std::atomic<bool> satisfied_ = false;

  mutable std::mutex mutex_;
  std::vector<Counts> counts_;  // by step
  bool reader_left_ = false;
  std::vector<runtime::ConsoleRow> chosen_;
  std::string text_;
  std::map<runtime::StepId, Table> tables_;
  std::optional<runtime::StepId> last_table_;
};

}  // namespace weir::cli
