#pragma once

#include <compare>
#include <cstddef>

#include "json/value.hpp"
#include "jsonschema/budget.hpp"
#include "jsonschema/failure.hpp"
#include "jsonschema/program.hpp"

namespace weir::jsonschema {

/// Picks, among the failed branches of "anyOf" or "oneOf", the one that a value was most likely meant for.
class ClosestBranch {
 public:
  void consider(std::size_t index, const Rule& branch, json::Value value, const Failure& failure,
                Budget& budget);

  [[nodiscard]] std::size_t index() const { return index_; }
  /// If the value's type fits no branch, this wants the types of them all.
  [[nodiscard]] const Finding& finding() const { return finding_; }

 private:
  /// Compared in this order.
  struct Closeness {
    bool type_fits = false;
    bool tags_fit = true;  ///< No field differs from a constant, such as the event's type.
    std::size_t known_fields = 0;
    std::ptrdiff_t progress = 0;  ///< How far into the value the branch got.
    auto operator<=>(const Closeness&) const = default;
  };

  static void compare_fields(const Rule& rule, json::Value object, Closeness& closeness,
                             std::size_t& rules_left);

  Closeness best_;
  Finding finding_;
  std::size_t index_ = 0;
};

}  // namespace weir::jsonschema
