#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace weir::plan {

/// What a query can select from: a stream, a view or a subquery.
struct Relation {
  std::string name;
  /// As they lie in a row: key columns first.
  std::vector<Field> columns;
  std::size_t key_count = 0;
  std::vector<HeaderColumn> headers;
  std::optional<formats::Windowing> window;
  /// Its rows are those of all the branches. A result takes its formats from the first one's source.
  std::vector<Branch> branches;
  /// The rows are a stream's own, as they were read.
  bool is_stream = false;

  /// `position` is where the stream is, or will be, in Plan::streams.
  static Relation of(const Stream& stream, std::size_t position) {
    Relation relation{.name = stream.name,
                      .columns = stream.key.columns,
                      .key_count = stream.key.columns.size(),
                      .headers = stream.headers,
                      .window = stream.window,
                      .is_stream = true};
    relation.columns.insert(relation.columns.end(), stream.value.columns.begin(), stream.value.columns.end());
    relation.branches.push_back({.source = position});
    return relation;
  }
};

}  // namespace weir::plan
