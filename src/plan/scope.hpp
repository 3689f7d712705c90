#pragma once

#include <map>
#include <string>
#include <vector>

#include "expr/compiler.hpp"
#include "plan/catalog.hpp"

namespace weir::plan {

/// The columns that expressions over one relation can see. Their positions count its key and value
/// columns, then its header columns, then the pseudo-columns.
class Scope {
 public:
  /// `alias` is what the statement calls the relation. Reading a column marks it in `used`, if that
  /// is not null. All must outlive the scope.
  Scope(const Catalog& catalog, const Relation& relation, std::string alias, std::vector<bool>* used);

  [[nodiscard]] const Relation& relation() const { return relation_; }
  [[nodiscard]] const Field& column(std::size_t position) const { return columns_[position]; }
  /// The columns that `*` stands for: all but the pseudo-columns.
  [[nodiscard]] std::size_t declared_count() const {
    return relation_.columns.size() + relation_.headers.size();
  }

  /// The position of the column that a reference names. Throws ScriptError.
  [[nodiscard]] std::size_t resolve(const sql::Expr& reference) const;
  void require_own(const sql::Name& qualifier) const;

  expr::Labelled read(std::size_t position);
  expr::Labelled compile(const sql::Expr& expression, expr::NullLogic nulls = expr::NullLogic::ksqldb);
  /// As compile(), for the BOOLEAN expression of a `clause`.
  expr::Labelled compile_condition(const sql::Expr& condition, std::string_view clause,
                                   expr::NullLogic nulls);
  /// As compile(), where table functions may stand. Each reads a column that take_split() adds.
  expr::Labelled compile_item(const sql::Expr& expression);
  /// Empty if no table function was called.
  std::optional<Split> take_split();

  /// The positions that the last compiled expression reads.
  [[nodiscard]] const std::vector<std::size_t>& last_read() const { return last_read_; }

 private:
  [[nodiscard]] std::string hint_for(const sql::Expr& reference) const;
  expr::ExpressionPtr bind_call(expr::Call& call);

  const Catalog& catalog_;
  const Relation& relation_;
  std::string alias_;
  std::vector<bool>* used_;
  std::vector<Field> columns_;
  std::map<std::string, std::size_t> positions_;
  std::vector<std::size_t> last_read_;

  bool may_split_ = false;
  std::vector<sql::Expr> table_calls_;
  std::vector<expr::Labelled> arrays_;  // one for each of those
};

/// Whether two expressions over one relation are written alike, but for spacing and qualifiers.
bool is_same_expression(const sql::Expr& a, const sql::Expr& b);

}  // namespace weir::plan
