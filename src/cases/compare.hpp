#pragma once

#include <string>
#include <vector>

#include "cases/datum.hpp"

namespace weir::cases {

struct Comparison {
  /// If not, decimals are compared as doubles are.
  bool has_exact_decimals = true;
  /// An object at the top may have members that the expected one does not list.
  bool allows_more_members = false;
};

/// Appends a line for each place where `found` is not what a case expects. Each starts with `path`.
void compare(const Datum& expected, const Datum& found, const std::string& path, Comparison comparison,
             std::vector<std::string>& differences);

}  // namespace weir::cases
