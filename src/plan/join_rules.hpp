#pragma once

#include "plan/join_scope.hpp"

/// Which joins there are. These throw ScriptError at any other.
namespace weir::plan {

/// The operands of ON, whichever way round they are written.
struct JoinKeys {
  const sql::Expr* left = nullptr;
  const sql::Expr* right = nullptr;
};

/// `side` is the position of the join's own source among those that `names` knows.
JoinKeys find_join_keys(const sql::Join& join, std::size_t side, const JoinScope& names,
                        const Catalog& catalog);

/// One of the two inputs of a join.
struct JoinOperand {
  const Relation& relation;
  const sql::Expr& key;
  /// The key is the one that its rows have already.
  bool has_key = false;
};

/// Checks the kind of join, its WITHIN, its keys and its windows.
void check_join(const sql::Join& join, bool is_first, const JoinOperand& left, const JoinOperand& right,
                Catalog& catalog);

}  // namespace weir::plan
