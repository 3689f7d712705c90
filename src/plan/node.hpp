#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "expr/labelled.hpp"
#include "operators/specs.hpp"

namespace weir::operators {
class OperatorMaker;
}

/// A query as a tree: rows flow from streams along branches, and branches meet in nodes, which have state.
namespace weir::plan {

using operators::Shape;

struct Filter {
  expr::Labelled condition;
  /// In a table, a row that fails becomes the deletion of its key, and deletions pass.
  bool deletes = false;
};

/// Makes a row for each position in the arrays: its first `width` columns, then an element of each.
struct Split {
  std::size_t width = 0;
  std::vector<expr::Labelled> arrays;
};

struct Project {
  std::vector<expr::Labelled> columns;
  /// The columns that are still computed for a record with a null value. Absent if such a record is
  /// an ordinary row.
  std::optional<std::vector<std::size_t>> kept_by_null_value;
  /// The key is a new one, so it is there even if the record had none, and may belong to another partition.
  bool rekeys = false;
  /// But it is only lent for a step, or given back after one: a record without a key stays without.
  bool keeps_null_key = false;
};

/// Stands before a node whose input is a stream, and drops rows with a null value.
struct Admit {
  /// How the script writes each of the row's first columns. A NULL there makes a `key` dead letter.
  std::vector<std::string> required_key;
  /// For its message: "GROUP BY" or "the join".
  std::string needed_by;
  /// The row comes from a node. Its record has entered that node's state and must stay there, though it is
  /// a dead letter: a row that an outer join gave without a match may still get one.
  bool follows_state = false;
};

/// Stands in for the node of a join with a GLOBAL table, once the query is laid out.
struct GlobalLookup {
  std::size_t copy = 0;  ///< Into Plan::global_copies.
};

/// One that an embedding program brings.
struct Custom {
  std::shared_ptr<const operators::OperatorMaker> maker;
  std::string label;
  /// As in Project.
  bool rekeys = false;
};

struct Side;
/// Each row also goes to the side. It stands only on the way to a query's target.
struct Fork {
  std::shared_ptr<const Side> side;
};

using Operation = std::variant<Filter, Split, Project, Admit, GlobalLookup, Custom, Fork>;
/// Shared, because each query that reads a view has the view's operations.
using Chain = std::vector<std::shared_ptr<const Operation>>;

/// Whether any of them gives the rows a new key.
bool rekeys(const Chain& operations);

struct Node;

/// The rows of a stream or a node, after some operations.
struct Branch {
  /// Into Plan::streams. With a node, the stream that a result takes its formats from.
  std::size_t source = 0;
  std::shared_ptr<const Node> node;
  Chain operations;
};

/// One side of a node: the rows of all the branches.
struct Input {
  Shape shape;
  std::vector<Branch> branches;
};

/// Each query that reaches a node, as through a view, has its own state for it.
struct Node {
  operators::Spec spec;
  std::vector<Input> inputs;
  Shape output;
  Span span;
  /// For plans: "group by REGION", "left join on O.ID = C.ID".
  std::string label;
  /// What gives its state meaning beyond the spec and the types: key expressions, aggregate calls and the
  /// names of stored columns. It does not depend on spacing, letter case or aliases.
  std::string identity;
};

/// What a binder knows of a node.
struct NodeNames {
  Span span;
  std::string label;
  std::string identity;
};

// Each gives the rows of a new node, as operators/specs.hpp describes them, on a single branch.

/// `rows` has the group's key and the calls' arguments. If it is a table, its own key comes before those.
Input aggregate(operators::Aggregation spec, Input rows, std::size_t group_key_count, const NodeNames& names);
/// `spec` is a StreamJoin, a Lookup or a TableJoin. Both sides have the join's key as theirs.
Input join(operators::Spec spec, Input left, Input right, const NodeNames& names);
/// `left` has its key, the foreign key and its other columns. The result lacks the foreign key.
Input join_on_foreign_key(Input left, Input right, bool keeps_unmatched, const NodeNames& names);
/// `spec` is a Presence, an Expiry or a FinalRows.
Input pass_through(operators::Spec spec, Input table, const NodeNames& names);
/// `output` is what operators::Recognition gives.
Input recognize(operators::Recognition spec, Input rows, const Shape& output, const NodeNames& names);
Input custom_node(operators::Custom spec, Input rows, const Shape& output, const NodeNames& names);
/// `rows` has the key, the other columns to keep and the calls' arguments.
Input look_back(operators::LookBack spec, Input rows, const NodeNames& names);

/// Every stream that the branches read, through any nodes, from left to right and with repeats.
std::vector<std::size_t> sources_of(const std::vector<Branch>& branches);
/// Operations and nodes, through any nodes. It stops counting at `limit`.
std::size_t count_steps(const std::vector<Branch>& branches, std::size_t limit);
bool has_state(const std::vector<Branch>& branches);

}  // namespace weir::plan
