#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/catalog.hpp"

/// Preparing the rows that enter a join or a grouping.
namespace weir::plan {

void append(Operation operation, std::vector<Branch>& branches);

/// Ends a stream's branches with an Admit.
void admit(std::vector<std::string> required_key, std::string_view needed_by, std::vector<Branch>& branches);

/// The projection before a node. Add the key's columns first.
class NodeInput {
 public:
  void add(std::string name, expr::Labelled column);
  /// What has been added so far is the key. `is_new` if it is not the one that the rows have.
  void end_key(bool is_new);
  /// See Project::keeps_null_key.
  void keep_null_key() { project_.keeps_null_key = true; }

  /// With `keeps_window`, the rows' window stays a part of their key.
  [[nodiscard]] Input project(Input rows, bool keeps_window) &&;

 private:
  Shape shape_;
  Project project_;
};

// These throw ScriptError.

/// `clause` is what would make a key of the type.
void require_key_type(const Type& type, std::string_view clause, Span span);

/// As in ksqlDB, `clause` cannot read a stream whose values have the KAFKA format.
void refuse_kafka_values(const Relation& relation, std::string_view clause, Span span, Catalog& catalog);

}  // namespace weir::plan
