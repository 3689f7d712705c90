#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/select_list.hpp"

namespace weir::plan {

/// The rows of a query, before it is known where they go: all is bound but the last projection.
class Result {
 public:
  /// One SELECT of a UNION ALL.
  struct Part {
    Span span;
    /// Before the last projection.
    Input rows;
    SelectList list;
    bool is_hopping = false;
    /// What its WINDOW clause says.
    std::optional<std::int64_t> retention;
    /// Its aggregation sees to the statement's TTL.
    bool expires = false;
  };

  /// Gives the parts' columns common types. Throws ScriptError.
  explicit Result(std::vector<Part> parts);

  /// The first part's, which name the result's.
  [[nodiscard]] const std::vector<Selected>& columns() const { return parts_.front().list.columns; }
  [[nodiscard]] std::vector<Field> fields() const;
  [[nodiscard]] std::size_t key_count() const { return key_count_; }
  [[nodiscard]] std::optional<formats::Windowing> window() const;
  [[nodiscard]] const Part& first() const { return parts_.front(); }
  [[nodiscard]] bool is_table() const { return first().rows.shape.is_table; }
  /// Every stream and table that it reads, with repeats. The first gives it its formats.
  [[nodiscard]] std::vector<std::size_t> sources() const;
  [[nodiscard]] bool has_state() const;
  /// PARTITION BY NULL.
  [[nodiscard]] bool drops_key() const;
  /// Every part is ROWVALUE alone, with no PARTITION BY.
  [[nodiscard]] bool is_untouched_value() const;

  enum class Keys : std::uint8_t {
    required,  ///< As in ksqlDB, each part of the key must be selected once.
    optional,  ///< If they are not, the result has no key. A table cannot do without.
  };
  /// Puts the key columns first, in the key's order. Throws ScriptError.
  void move_keys_first(Keys keys);
  void move_last(std::size_t column);
  /// The cast must be one that exists.
  void convert(std::size_t column, const Type& type);

  /// With `keeps_null_values`, a record with a null value gives a row that has only its key, and those of
  /// the last `routing_columns` that can be computed from it. A table's deletions always do.
  [[nodiscard]] std::vector<Branch> project(bool keeps_null_values, std::size_t routing_columns = 0) &&;

 private:
  void unify_types();
  void reorder(const std::vector<std::size_t>& order);

  std::vector<Part> parts_;
  std::size_t key_count_ = 0;
};

}  // namespace weir::plan
