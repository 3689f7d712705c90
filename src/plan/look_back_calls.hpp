#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "operators/look_back_plan.hpp"
#include "plan/scope.hpp"

/// Calls with OVER, and subqueries, in terms of aggregates over earlier rows.
namespace weir::plan {

struct LookBackFrame {
  using Kind = operators::LookBackPlan::Frame::Kind;
  Kind kind = Kind::unbounded;
  std::int64_t length = 0;
  auto operator<=>(const LookBackFrame&) const = default;
};

/// One aggregate that a SELECT wants of each row's earlier rows.
struct WantedAggregate {
  /// A plain call of an aggregate function.
  sql::Expr call;
  std::vector<sql::Expr> partition_by;
  LookBackFrame frame;
  bool excludes_current_row = false;
  std::optional<sql::Expr> filter;
  /// A subquery sees the rows that WHERE drops.
  bool precedes_where = false;
  /// For messages: "OVER" or "the subquery".
  std::string_view asked_by;
};

/// What a SELECT's calls and subqueries have been turned into.
class LookBackCalls {
 public:
  /// Gives a reference to the aggregate's result.
  sql::Expr want(WantedAggregate aggregate);
  /// `replacement` stands for `written`, which is a call with OVER or a subquery.
  void replace(const sql::Expr& written, sql::Expr replacement);
  [[nodiscard]] bool has_replaced(const sql::Expr& written) const;

  [[nodiscard]] const std::vector<WantedAggregate>& wanted() const { return wanted_; }
  /// Which of those the reference is to, if it is one that want() gave.
  [[nodiscard]] static std::optional<std::size_t> number_of(const sql::Expr& reference);
  /// Puts the replacements in, at any depth.
  void rewrite(sql::Expr& expression) const;

 private:
  std::vector<WantedAggregate> wanted_;
  std::map<const void*, sql::Expr> replacements_;  // by the OVER or the subquery, which copies share
};

/// Adds a call that has OVER. Throws ScriptError.
void add_over_call(const sql::Expr& call, Scope& rows, LookBackCalls& calls);

/// For a call without OVER. Throws ScriptError if its function is known only with one.
void require_over_if_needed(const sql::Expr& call);

}  // namespace weir::plan
