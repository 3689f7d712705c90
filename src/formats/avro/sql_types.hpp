#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/avro/model.hpp"
#include "formats/common/column_binding.hpp"
#include "types/type.hpp"

/// How Avro's types and SQL's stand for one another, in both directions.
namespace weir::formats::avro {

/// Works out SQL types. Throws UsageError once all that it was asked for is beyond the limits.
class TypeInference {
 public:
  /// Empty if there is none, as for null, or for one of the `enclosing` records.
  std::optional<Type> type_of(const Node& node, std::span<const Node* const> enclosing = {});

 private:
  std::optional<Type> infer(const Node& node, std::size_t depth);
  std::optional<Type> infer_entries(const Node& entry, std::size_t depth);
  std::optional<Type> infer_record(const Node& node, std::size_t depth);
  std::optional<Type> infer_union(const Node& node, std::size_t depth);

  std::vector<const Node*> open_;
  InferenceBudget budget_;
};

/// The SQL type of a node that is not nested, taken as having this logical type.
Type scalar_type(const Node& node, Logical logical);

/// The node's logical type, unless the column stands for what lies under it: BYTES for the bytes, and
/// anything but a time for a time's count in its own unit.
Logical logical_for(const Node& node, const Type& column);

/// Of a record's fields, or of the fields that stand for a union's branches.
std::vector<std::string> member_names(const Node& node);

/// For each field of a STRUCT, the position of the record's field or the union's branch that it stands for.
Matches match_members(const Type& structure, const Node& node);

/// Whether a type stands for a union as a STRUCT with a field for each branch, and not for the value
/// of whichever branch it holds.
bool has_field_for_each_branch(const Type& type, const Node& choice);

/// A STRUCT for the entries of a MAP, to match a record of `key` and `value`.
Type entry_type(const Type& map);

/// What ksqlDB calls a field in a schema that it writes.
std::string without_dots(std::string name);

}  // namespace weir::formats::avro
