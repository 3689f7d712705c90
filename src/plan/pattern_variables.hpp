#pragma once

#include <map>
#include <string>
#include <vector>

#include "pattern/definition.hpp"

namespace weir::plan {

/// The variables of a PATTERN, in the order in which it first names them, and its subsets.
class PatternVariables {
 public:
  /// Also checks that DEFINE names each at most once, and no other. The clause must outlive this.
  /// Throws ScriptError.
  explicit PatternVariables(const sql::MatchRecognize& clause);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Null if DEFINE has none for it.
  [[nodiscard]] const sql::Expr* condition(std::size_t variable) const { return conditions_[variable]; }
  [[nodiscard]] const pattern::Variables& all() const { return all_; }
  /// A variable or a subset. Throws ScriptError.
  [[nodiscard]] pattern::Variables resolve(const sql::Name& name) const;

 private:
  void collect(const sql::Pattern& part);
  /// `clause` takes no subset.
  [[nodiscard]] std::size_t position_of(const sql::Name& name, std::string_view clause) const;

  std::vector<std::string> names_;
  std::vector<const sql::Expr*> conditions_;
  std::map<std::string, pattern::Variables> sets_;  // of variables and subsets alike
  pattern::Variables all_;
};

/// The same text for patterns that differ only in spacing, letter case and needless parentheses. Stored state
/// is recognised by it.
std::string canonical_text(const sql::Pattern& pattern);

}  // namespace weir::plan
