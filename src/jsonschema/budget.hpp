#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "json/value.hpp"
#include "jsonschema/limits.hpp"

namespace weir::jsonschema {

/// The work that checking one record may take. It counts steps, not time, so verdicts repeat.
class Budget {
 public:
  void reset(json::Value record) {
    unmeasured_ = record.node();
    granted_ = left_ = limits::validation_base_steps;
  }

  /// False once the budget is used up, and from then on.
  [[nodiscard]] bool spend(std::size_t steps) {
    left_ -= static_cast<std::int64_t>(steps);
    return left_ >= 0 || extend();
  }
  [[nodiscard]] bool spend_reading(std::string_view text) {
    return spend(1 + (text.size() / limits::bytes_per_step));
  }

  void exhaust() {
    unmeasured_ = nullptr;
    left_ = -1;
  }

  [[nodiscard]] std::size_t granted() const { return granted_; }

 private:
  /// Adds the share that depends on the record's size, which few records need measured.
  bool extend();

  const json::Node* unmeasured_ = nullptr;
  std::int64_t granted_ = 0;
  std::int64_t left_ = 0;
};

}  // namespace weir::jsonschema
