#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "json/value.hpp"

namespace weir::jsonschema {

/// Compares values as JSON Schema does: 1.0 is 1, and the order of members does not matter.
/// It sorts where others would hash, so no choice of values makes it slow. Reuse one: it allocates
/// only to grow.
class Equality {
 public:
  /// Bytes that are the same for two values exactly when those are equal. They last until the next call.
  std::string_view canonical(json::Value value);

  /// The indexes of two equal elements, the second as early as can be.
  std::optional<std::pair<std::size_t, std::size_t>> find_duplicate(json::Value array);

  std::size_t count_distinct_names(json::Value object);

  /// What the last call read, as a measure of its work.
  [[nodiscard]] std::string_view last_read() const { return bytes_; }
  /// A name that the last call met twice in one object with different values, or null. Its last
  /// value was used.
  [[nodiscard]] const json::Node* conflict() const { return conflict_; }

 private:
  struct Element {
    std::size_t begin;
    std::size_t size;
    std::size_t index;
  };

  void clear();
  void append(json::Value value);
  void append_members(json::Value object);
  void push_sorted_names(json::Value object);

  std::string bytes_;
  std::vector<const json::Node*> names_;  // a stack: the names of each object that is open
  std::vector<Element> elements_;
  const json::Node* conflict_ = nullptr;
};

}  // namespace weir::jsonschema
