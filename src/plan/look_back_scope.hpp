#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/look_back_calls.hpp"

namespace weir::plan {

/// What expressions see once results of looking back have been added to the source's rows. Names mean what
/// they did before, and the added columns have none.
class LookBackScope final : public Scope {
 public:
  /// Where the added columns lie.
  struct Added {
    /// By the number of the wanted aggregate.
    std::map<std::size_t, std::size_t> results;
    /// A stored row no longer has its record's bytes, so ROWVALUE goes along as a column if it is read.
    std::optional<std::size_t> row_value;
  };

  /// `rows` begin with the columns of the source's relation. `source` and `calls` must outlive the scope.
  LookBackScope(Relation rows, Added added, const Scope& source, const LookBackCalls& calls);

  [[nodiscard]] const Added& added() const { return added_; }

  [[nodiscard]] std::optional<std::size_t> find(const sql::Expr& reference) const override;
  [[nodiscard]] std::string canonical_name(const sql::Expr& reference) const override {
    return source_.canonical_name(reference);
  }
  [[nodiscard]] std::vector<sql::Expr> key(Span span) const override { return source_.key(span); }
  [[nodiscard]] Star star(const sql::SelectItem& item, bool has_partition_by) const override {
    return source_.star(item, has_partition_by);
  }
  [[nodiscard]] Field result_name(const sql::Expr& reference) const override {
    return source_.result_name(reference);
  }
  [[nodiscard]] std::vector<std::string> source_names() const override { return source_.source_names(); }

 protected:
  [[nodiscard]] ScriptError explain_missing(const sql::Expr& reference) const override;
  expr::Labelled compile_as(const sql::Expr& expression, expr::NullLogic nulls) override;

 private:
  Added added_;
  const Scope& source_;
  const LookBackCalls& calls_;
};

}  // namespace weir::plan
