#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/plan.hpp"

namespace weir::plan {

/// What a query can select from: a stream, a table, a view or a subquery.
struct Relation {
  std::string name;
  /// As they lie in a row: key columns first.
  std::vector<Field> columns;
  std::size_t key_count = 0;
  std::vector<HeaderColumn> headers;
  std::optional<formats::Windowing> window;
  /// Its rows are those of all the branches. A result takes its formats from the first one's source.
  std::vector<Branch> branches;
  /// The rows are a Stream's own, as they were read.
  bool is_stream = false;
  bool is_table = false;
  bool is_hopping = false;

  [[nodiscard]] Shape shape() const {
    return {.columns = columns, .key_count = key_count, .is_table = is_table, .window = window};
  }

  static Relation of(Input rows) {
    return {.columns = std::move(rows.shape.columns),
            .key_count = rows.shape.key_count,
            .window = rows.shape.window,
            .branches = std::move(rows.branches),
            .is_table = rows.shape.is_table};
  }

  /// `position` is where the stream is, or will be, in Plan::streams.
  static Relation of(const Stream& stream, std::size_t position) {
    Relation relation{.name = stream.name,
                      .columns = stream.key.columns,
                      .key_count = stream.key.columns.size(),
                      .headers = stream.headers,
                      .window = stream.window,
                      .is_stream = true,
                      .is_table = stream.table.has_value(),
                      .is_hopping = stream.is_hopping};
    relation.columns.insert(relation.columns.end(), stream.value.columns.begin(), stream.value.columns.end());
    relation.branches.push_back({.source = position});
    return relation;
  }
};

/// "stream" or "table".
inline std::string_view kind_name(bool is_table) { return is_table ? "table" : "stream"; }

}  // namespace weir::plan
