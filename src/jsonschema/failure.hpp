#pragma once

#include <cstddef>
#include <cstdint>

#include "json/value.hpp"
#include "jsonschema/program.hpp"
#include "jsonschema/schema.hpp"

namespace weir::jsonschema {

/// What a check found, in a form that costs next to nothing to note and is put into words only if
/// the record turns out to be invalid.
struct Finding {
  enum class Problem : std::uint8_t {
    mismatch,       ///< The value does not satisfy the keyword.
    forbidden,      ///< The rule is `false`.
    several_match,  ///< Two branches of "oneOf" do.
    ambiguous,      ///< The verdict depends on which of a repeated name's values is read.
    too_deep,
    out_of_steps,
    out_of_memory,
  };

  Problem problem = Problem::mismatch;
  Keyword keyword = Keyword::none;
  const Rule* rule = nullptr;
  const json::Node* value = nullptr;
  /// Depends on the keyword: a count that was found, the index of a bound, dependency, branch or
  /// element, or the Types that were wanted.
  std::size_t detail = 0;
  std::size_t second_detail = 0;
  const Pattern* pattern = nullptr;  ///< The one that reached a limit, if one did.
};

struct Failure {
  Finding finding;
  /// For "anyOf" and "oneOf", what the closest branch found. For "propertyNames", what its rule did.
  Finding cause;

  [[nodiscard]] const Finding& innermost() const { return cause.value != nullptr ? cause : finding; }
};

Violation explain(const Failure& failure, json::Value record);

}  // namespace weir::jsonschema
