#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expr/compiler.hpp"
#include "functions/aggregate.hpp"
#include "plan/catalog.hpp"

namespace weir::plan {

/// What `*` stands for.
struct Star {
  std::vector<sql::SelectItem> items;
  /// The result's key comes before them, whether or not it is among them.
  bool adds_key = false;
};

/// The columns that expressions over one relation can see. Their positions count its key and value
/// columns, then its header columns, then the pseudo-columns. Joins and groups have their own names for them.
class Scope {
 public:
  /// `alias` is what the statement calls the relation. Reading a column marks it in `used`, if that
  /// is not null. It and the catalog must outlive the scope.
  Scope(const Catalog& catalog, Relation relation, std::string alias, std::vector<bool>* used);
  /// Marks what is read of a Stream in the catalog's plan.
  Scope(Catalog& catalog, const Relation& relation, std::string alias);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  Scope(Scope&&) = delete;
  Scope& operator=(Scope&&) = delete;
  virtual ~Scope() = default;

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const Relation& relation() const { return relation_; }
  [[nodiscard]] const Field& column(std::size_t position) const { return columns_[position]; }
  [[nodiscard]] std::size_t column_count() const { return columns_.size(); }
  /// All but the pseudo-columns.
  [[nodiscard]] std::size_t declared_count() const {
    return relation_.columns.size() + relation_.headers.size();
  }

  /// The position of the column that a reference names.
  [[nodiscard]] virtual std::optional<std::size_t> find(const sql::Expr& reference) const;
  /// As find(). Throws ScriptError.
  [[nodiscard]] std::size_t resolve(const sql::Expr& reference) const;
  /// Whether two expressions are written alike, but for spacing and the way that they name a column.
  [[nodiscard]] virtual bool is_same(const sql::Expr& a, const sql::Expr& b) const;
  /// The same for every way to name the column, whatever the statement's aliases are.
  [[nodiscard]] virtual std::string canonical_name(const sql::Expr& reference) const;

  /// What stands for each of the relation's key columns.
  [[nodiscard]] virtual std::vector<sql::Expr> key(Span span) const;
  /// Whether the expressions are all of those, in order.
  [[nodiscard]] bool is_key(std::span<const sql::Expr> parts) const;
  /// Throws ScriptError.
  [[nodiscard]] virtual Star star(const sql::SelectItem& item, bool has_partition_by) const;
  /// The names that a column has in a result, when it is selected without an alias.
  [[nodiscard]] virtual Field result_name(const sql::Expr& reference) const;
  /// The names of the source's own columns, which made-up names avoid.
  [[nodiscard]] virtual std::vector<std::string> source_names() const;

  expr::Labelled read(std::size_t position);
  expr::Labelled compile(const sql::Expr& expression) {
    return compile_as(expression, expr::NullLogic::ksqldb);
  }
  /// Of a part of a selected item.
  virtual Type type_of(const sql::Expr& expression) { return compile_item(expression).code->type(); }
  /// The call of an aggregate function over these rows.
  functions::BoundAggregate compile_aggregate(const sql::Expr& call,
                                              const functions::AggregateSettings& settings);
  /// As compile(), for the BOOLEAN expression of a `clause`.
  expr::Labelled compile_condition(const sql::Expr& condition, std::string_view clause,
                                   expr::NullLogic nulls);
  /// As compile(), where table functions may stand. Each reads a column that take_split() adds.
  expr::Labelled compile_item(const sql::Expr& expression);
  /// Empty if no table function was called.
  std::optional<Split> take_split();

  /// The positions that the last compiled expression reads.
  [[nodiscard]] const std::vector<std::size_t>& last_read() const { return last_read_; }

 protected:
  /// Why find() has no column for the reference.
  [[nodiscard]] virtual ScriptError explain_missing(const sql::Expr& reference) const;
  virtual expr::Labelled compile_as(const sql::Expr& expression, expr::NullLogic nulls);

 private:
  [[nodiscard]] ScriptError unknown_qualifier(const sql::Name& qualifier) const;
  [[nodiscard]] std::string hint_for(const sql::Expr& reference) const;
  expr::Environment environment(expr::NullLogic nulls);
  expr::ExpressionPtr bind_call(expr::Call& call);

  const Catalog& catalog_;
  Relation relation_;
  std::string alias_;
  std::vector<bool>* used_;
  std::vector<Field> columns_;
  std::map<std::string, std::size_t> positions_;
  std::vector<std::size_t> last_read_;

  bool may_split_ = false;
  std::vector<sql::Expr> table_calls_;
  std::vector<expr::Labelled> arrays_;  // one for each of those
};

/// A reference to a column, as if the script had it at `span`.
sql::Expr reference_to(std::string column, Span span, std::optional<sql::Name> qualifier = std::nullopt);

}  // namespace weir::plan
