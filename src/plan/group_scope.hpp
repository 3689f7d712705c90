#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/scope.hpp"

namespace weir::plan {

/// A call with OVER is not one.
bool is_aggregate_call(const sql::Expr& expression);
/// At any depth. Null if there is none.
const sql::Expr* find_aggregate_call(const sql::Expr& expression);
/// Whether the standard makes a call of this type NULL over no values. Only counts and collections are not.
bool is_null_if_empty(const sql::Expr& call, const Type& type);

/// The calls of aggregate functions in a SELECT, by their canonical text. That is also the order of their
/// results, so the order of the select list does not matter to stored state.
using AggregateCalls = std::map<std::string, const sql::Expr*>;

/// What the select list and HAVING see after GROUP BY. They are written over the rows that were grouped, and
/// computed over the groups: only what was grouped by, the calls and the window's bounds are there.
class GroupScope final : public Scope {
 public:
  /// `groups` has the key and then the calls' results. The other arguments must outlive the scope.
  GroupScope(const Catalog& catalog, Relation groups, const sql::Select& select, const AggregateCalls& calls,
             Scope& rows);

  [[nodiscard]] std::optional<std::size_t> find(const sql::Expr& reference) const override;
  [[nodiscard]] bool is_same(const sql::Expr& a, const sql::Expr& b) const override {
    return rows_.is_same(a, b);
  }
  [[nodiscard]] std::vector<sql::Expr> key(Span /*span*/) const override { return select_.group_by; }
  [[nodiscard]] Star star(const sql::SelectItem& item, bool has_partition_by) const override;
  [[nodiscard]] Field result_name(const sql::Expr& reference) const override;
  [[nodiscard]] std::vector<std::string> source_names() const override { return rows_.source_names(); }
  Type type_of(const sql::Expr& expression) override;

 protected:
  [[nodiscard]] ScriptError explain_missing(const sql::Expr& reference) const override;
  expr::Labelled compile_as(const sql::Expr& expression, expr::NullLogic nulls) override;

 private:
  [[nodiscard]] std::optional<std::size_t> key_part(const sql::Expr& expression) const;
  /// Turns calls, and expressions that were grouped by, into references to their columns.
  void rewrite(sql::Expr& expression, std::vector<std::string>& parameters) const;

  const sql::Select& select_;
  Scope& rows_;
  std::map<std::string, std::size_t> call_positions_;
};

}  // namespace weir::plan
