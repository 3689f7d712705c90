#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/scope.hpp"

namespace weir::plan {

/// One of the sources of a join.
struct JoinSide {
  sql::Name alias;
  /// Those that are stored: its key, value and header columns, and then some pseudo-columns.
  std::vector<Field> columns;
  std::size_t key_count = 0;
  std::size_t declared_count = 0;
};

/// What expressions see of joined rows, which have the join's key and then the columns of each side.
class JoinScope final : public Scope {
 public:
  /// `key` has the sides' columns that stand for the rows' key. Without any, the key has a name of its own.
  JoinScope(const Catalog& catalog, Relation rows, std::vector<JoinSide> sides, std::vector<sql::Expr> key);

  /// The side that has the column. Throws ScriptError.
  [[nodiscard]] std::size_t side_of(const sql::Expr& reference) const;
  /// Whether any side has a column of the name.
  [[nodiscard]] bool knows(const std::string& name) const { return places_.contains(name); }

  [[nodiscard]] std::optional<std::size_t> find(const sql::Expr& reference) const override;
  [[nodiscard]] std::string canonical_name(const sql::Expr& reference) const override;
  [[nodiscard]] std::vector<sql::Expr> key(Span span) const override;
  [[nodiscard]] Star star(const sql::SelectItem& item, bool has_partition_by) const override;
  [[nodiscard]] Field result_name(const sql::Expr& reference) const override;
  [[nodiscard]] std::vector<std::string> source_names() const override;

 protected:
  [[nodiscard]] ScriptError explain_missing(const sql::Expr& reference) const override;

 private:
  struct Place {
    std::size_t side = 0;
    std::size_t column = 0;
    /// After the key.
    std::size_t offset = 0;
    bool is_pseudo = false;
  };

  /// The columns that the reference may mean.
  [[nodiscard]] std::vector<Place> candidates(const sql::Expr& reference) const;
  [[nodiscard]] bool is_made_up_key(const sql::Expr& reference) const;
  [[nodiscard]] std::optional<ScriptError> check_qualifier(const sql::Name& qualifier) const;

  std::vector<JoinSide> sides_;
  std::vector<sql::Expr> key_;
  std::string made_up_key_;
  std::map<std::string, std::vector<Place>> places_;
};

}  // namespace weir::plan
