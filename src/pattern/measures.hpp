#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pattern/matcher.hpp"
#include "pattern/terms.hpp"

namespace weir::pattern {

/// Goes through the rows that a match or a timeout gives, and computes their measures.
class Measures {
 public:
  /// The definition must outlive this.
  explicit Measures(const Definition& definition);

  /// Both must stay as they are until next_row() gives nothing.
  void begin(const Rows& rows, const Result& result);
  /// The next that is to be given: under ONE ROW PER MATCH, only the last.
  [[nodiscard]] std::optional<std::int64_t> next_row();
  /// For that row. The values point into the rows, the arena and this.
  [[nodiscard]] std::optional<Failure> compute(std::span<Value> out, Arena& arena);

 private:
  /// One term, as far as the match has been gone through.
  struct Tally {
    const Formula* formula = nullptr;
    const Term* term = nullptr;
    bool is_running = false;
    /// For an aggregate. A failure spoils every later value.
    std::string state;
    std::optional<Failure> failure;
    /// For `all`, and for the others while running: the rows so far.
    std::vector<std::int64_t> rows;
    /// For the others, if final: the count, or the row that was found.
    std::optional<std::int64_t> found;
  };

  void settle(Tally& tally);
  void add(Tally& tally, Mark mark);
  /// Merges the last part into the tally's state.
  void merge_last_part(Tally& tally);
  [[nodiscard]] Value read(const Tally& tally);
  [[nodiscard]] static std::optional<std::int64_t> find_running(const Tally& tally);

  const Definition& definition_;
  TermReader reader_;
  std::vector<Tally> tallies_;  // of all the measures, in order
  std::vector<Value> values_;   // as those
  const Rows* rows_ = nullptr;
  const Result* result_ = nullptr;
  Value number_;
  std::int64_t next_ = 0;
  Arena scratch_;
  Buffer state_;
  /// Earlier states of the tally that is being settled, each larger than the next.
  std::vector<std::string> parts_;
};

}  // namespace weir::pattern
