#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pattern/case.hpp"

/// What a case should give, by backtracking over each whole partition. It follows the rules of SQL:2016 and
/// of the documentation to the letter, and shares no code with src/pattern.
namespace weir::pattern_test {

/// Results and dead letters by key, a line each. With no PARTITION BY, the key is empty.
using LinesByKey = std::map<std::string, std::vector<std::string>>;

/// `id` is that of the row whose headers it has.
std::string result_line(std::int64_t time, std::int64_t id, std::string_view json);
std::string letter_line(std::string_view stage, std::int64_t id);

struct Expectation {
  LinesByKey lines;
  /// Those that no further row could change, and that wait for no other. NEXT is not taken into account.
  LinesByKey certain;
  /// Whether the lines of a key must come in this order.
  bool is_ordered = true;

  int results = 0;
  int letters = 0;
  /// Those that have rows, and from which matching could go on as AFTER MATCH SKIP says.
  int matches = 0;
  int empty_matches = 0;
  int timeouts = 0;
  int unmatched_rows = 0;
  std::size_t longest_match = 0;
};

/// Empty if backtracking would take too many steps.
std::optional<Expectation> expectation_of(const Case& test);

}  // namespace weir::pattern_test
