#pragma once

#include <string>

#include "pattern/oracle.hpp"

namespace weir::pattern_test {

/// What came of running one case in every way.
struct Findings {
  enum class Outcome : std::uint8_t {
    agreed,
    /// The oracle would take too many steps, or weir too many threads.
    too_hard,
    /// AFTER MATCH SKIP could never go anywhere.
    rightly_refused,
    wrongly_refused,
    differed,
  };
  Outcome outcome = Outcome::agreed;
  std::string difference;
  Expectation expected;
  int trims = 0;
  int restarts_amid_work = 0;
};

Findings try_case(const Case& test);

/// A case that differs, made as small as it readily can be, with its input and the difference.
std::string report(Case test);

}  // namespace weir::pattern_test
