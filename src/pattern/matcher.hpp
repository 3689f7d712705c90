#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "pattern/attempts.hpp"

namespace weir::pattern {

/// Time has run to infinity.
inline constexpr std::int64_t closing_time = std::numeric_limits<std::int64_t>::max() - 1;

/// How far a key has come. With its rows, this is all that is stored: the rest follows from matching them
/// again, so no stored data depends on how a pattern is compiled.
struct Progress {
  /// Every attempt before this row is done with.
  std::int64_t next_start = 0;
  /// Rows before this one have been matched at least once.
  std::int64_t seen = 0;
  /// Where starts are independent: of the matches that the last seen row settled, those that start before
  /// this row have been given.
  std::int64_t given = 0;
  std::int64_t matches = 0;
  /// Rows before this one are in a match, or were passed.
  std::int64_t covered = 0;
  /// No earlier row will come.
  std::int64_t now = 0;
  /// Rows before this one have passed a limit.
  std::int64_t abandoned = 0;
  Excess excess = Excess::none;
};

struct Result {
  enum class Kind : std::uint8_t {
    match,
    /// A match after which AFTER MATCH SKIP has no row to go to.
    match_without_skip,
    timeout,
    // These are about the path's start alone.
    unmatched_row,
    abandoned_row,
  };
  Kind kind = Kind::match;
  Path path;
  std::int64_t number = 0;
  /// Where matching goes on.
  std::int64_t resume_at = 0;
};

/// Finds one key's matches: it applies time, AFTER MATCH SKIP and the limits to the key's attempts. It does
/// only as much as the next result needs, so it can be stored between any two.
class Matcher {
 public:
  enum class Stop : std::uint8_t {
    /// It needs more rows, or time.
    waiting,
    /// It stays so until take().
    result,
    /// A condition has failed on failed_row(). The workspace says how.
    failure,
  };

  /// The workspace must outlive this.
  explicit Matcher(Workspace& workspace)
      : workspace_(workspace), program_(workspace.program), attempts_(workspace) {}

  /// Takes up from what was stored. The rows are to be reset and appended too.
  void resume(const Progress& progress);
  [[nodiscard]] const Progress& progress() const { return progress_; }
  /// Follow an append with pass_time().
  [[nodiscard]] Rows& rows() { return rows_; }
  [[nodiscard]] const Rows& rows() const { return rows_; }
  void pass_time(std::int64_t now) { progress_.now = std::max(progress_.now, now); }

  [[nodiscard]] Stop advance();
  /// In place of advance(): it is due at once.
  void put_off() { waits_until_ = progress_.now; }
  [[nodiscard]] const Result& result() const { return result_; }
  void take();
  [[nodiscard]] std::int64_t failed_row() const { return attempts_.end() - 1; }

  // After advance() has stopped for a result or to wait.

  /// When it has more to do without a further row.
  [[nodiscard]] std::optional<std::int64_t> due() const;
  /// Whether any row has yet to be dealt with.
  [[nodiscard]] bool is_live() const { return progress_.next_start < rows_.end(); }
  /// Whether it may still give a row with the time of one that it has.
  [[nodiscard]] bool holds_rows() const;

  [[nodiscard]] std::size_t heap_bytes() const;

 private:
  bool find_result();
  bool offer_match(std::int64_t start);
  bool offer(Result::Kind kind, std::int64_t start);
  [[nodiscard]] bool has_run_out(std::int64_t start) const;
  /// Whether all that NEXT can find so far from the row has come. If not, it notes how long to wait.
  bool has_rows_after(std::int64_t row, std::int64_t count);
  bool has_rows_for_measures();
  [[nodiscard]] std::int64_t deadline_of(std::int64_t row) const;

  void forget_the_past();
  /// Returns whether a condition has failed on a row that it had not seen.
  bool step();
  [[nodiscard]] Excess find_excess(std::int64_t row) const;
  void queue_independent_matches(std::int64_t row);
  void retire_before(std::int64_t row);
  void restart();

  Workspace& workspace_;
  const Program& program_;
  Progress progress_;
  Rows rows_;
  Attempts attempts_;
  /// Attempts after the head and before this row are retired.
  std::int64_t skipped_ = 0;
  /// Independent starts that have matched, the earliest last.
  std::vector<std::int64_t> ready_;
  Result result_;
  bool has_result_ = false;
  std::optional<std::int64_t> waits_until_;
};

}  // namespace weir::pattern
