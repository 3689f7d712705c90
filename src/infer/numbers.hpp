#pragma once

#include <cstdint>
#include <string_view>

#include "types/type.hpp"

namespace weir::infer {

/// Finds the plainest type that holds some numbers without changing any.
class Numbers {
 public:
  /// The text is one that split_number() takes.
  void add(std::string_view text);
  void add(const Numbers& other);

  /// BIGINT, DOUBLE, DECIMAL, or STRING if not even that is wide enough.
  [[nodiscard]] Type type() const;
  /// Whether none was written with a fraction or an exponent.
  [[nodiscard]] bool are_integers() const { return are_integers_; }
  /// Whether reading another number as type() would give a different one, instead of failing.
  [[nodiscard]] bool would_change(std::string_view text) const;

 private:
  bool are_integers_ = true;
  bool fit_bigint_ = true;
  bool fit_double_ = true;
  std::int64_t whole_digits_ = 0;
  std::int64_t scale_ = 0;
};

}  // namespace weir::infer
