#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "pattern/conditions.hpp"
#include "pattern/history.hpp"
#include "pattern/index.hpp"

namespace weir::pattern {

/// What the keys of one operator share while each takes a row.
struct Workspace {
  explicit Workspace(const Program& of) : program(of), conditions(of) {}

  const Program& program;
  Conditions conditions;
  Index threads;
  Index cohorts;
};

/// Which limit a key has passed. Stored data.
enum class Excess : std::uint8_t { none, threads, rows, bytes };

/// The search for a match from each of a key's rows, all advanced together. An attempt's threads stand in the
/// order of preference, and one is dropped if a preferred one has its position and its memory. Attempts know
/// nothing of one another, of skipping or of time. Each is named by its first row.
class Attempts {
 public:
  enum class Outcome : std::uint8_t { open, failed, matched, retired };

  /// The workspace must outlive this.
  explicit Attempts(Workspace& workspace) : workspace_(workspace) {}

  /// No attempts, and this row is the next.
  void reset(std::int64_t first);
  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t end() const { return first_ + std::ssize(standings_); }

  /// How many rows after the next step() may read.
  [[nodiscard]] std::int64_t lookahead() const;
  /// Starts an attempt at the next row, for which the conditions have begun, and gives that row to all.
  /// After an excess, only reset() may be called.
  [[nodiscard]] Excess step();
  /// Appends those that the last step has matched, in no order.
  void list_just_matched(std::vector<std::int64_t>& starts) const;

  [[nodiscard]] Outcome outcome(std::int64_t start) const;
  /// Whether an open attempt is sure of a match that has every row so far.
  [[nodiscard]] bool reaches_last_row(std::int64_t start) const;
  /// Whether any has a match that it has yet to give, or may get one without a further row.
  [[nodiscard]] bool holds_a_match() const;
  /// The attempt's match. For an open one, that is what it has if no further row comes; without one, it
  /// returns false, and gives the preferred partial match if timeouts are shown.
  bool trace(std::int64_t start, Path& path) const;
  /// It is of no more interest.
  void retire(std::int64_t start);

  [[nodiscard]] std::size_t bytes() const;

 private:
  using AttemptId = History::AttemptId;

  struct Thread {
    PositionId position = 0;
    History::TraceId trace = History::none;
    // In its generation's memory.
    std::uint32_t memory_at = 0;
    std::uint32_t memory_size = 0;
  };
  struct Cohort {
    AttemptId leader = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
  };
  /// All the threads before one row.
  struct Generation {
    std::vector<Cohort> cohorts;
    std::vector<Thread> threads;
    std::vector<char> memory;

    void clear();
    [[nodiscard]] std::span<const Thread> threads_of(const Cohort& cohort) const {
      return std::span(threads).subspan(cohort.from, cohort.to - cohort.from);
    }
    [[nodiscard]] std::string_view memory_of(const Thread& thread) const {
      return {memory.data() + thread.memory_at, thread.memory_size};
    }
    [[nodiscard]] bool is_alike(const Thread& a, const Thread& b) const {
      return a.position == b.position && memory_of(a) == memory_of(b);
    }
  };
  /// Of an attempt. All but `is_retired` count only for a leader, and hold for its cohort.
  struct Standing {
    bool is_retired = false;
    Outcome outcome = Outcome::open;
    std::uint32_t unretired = 1;
    /// Among the cohorts while it is open, and among the matches afterwards.
    std::uint32_t place = 0;
  };

  [[nodiscard]] const Position& position_of(const Thread& thread) const {
    return workspace_.program.automaton.positions[thread.position];
  }
  [[nodiscard]] const std::vector<PositionId>& start_positions() const;
  [[nodiscard]] const Standing& standing_of(std::int64_t start) const {
    return standings_[history_.leader_of(static_cast<AttemptId>(start - first_))];
  }
  [[nodiscard]] Excess advance(const Cohort& cohort, History::RowId row);
  /// Adds those of the thread's successors that the cohort lacks, to it and to its hash.
  void branch(const Thread& thread, std::uint64_t& hash);
  void settle(const Cohort& cohort, std::uint64_t hash, History::RowId next_row);
  void merge(Cohort& into, const Cohort& added, History::RowId next_row);

  Workspace& workspace_;
  std::int64_t first_ = 0;
  History history_;
  std::vector<Standing> standings_;
  Generation now_;
  Generation next_;

  struct Match {
    AttemptId leader;
    History::Tip tip;
  };
  std::vector<Match> matches_;
  std::size_t unretired_matches_ = 0;
};

}  // namespace weir::pattern
