#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plan/plan.hpp"
#include "sql/ast.hpp"

namespace weir::plan {

/// The plan so far, and the names that the statements so far have defined.
class Catalog {
 public:
  Catalog(const Script& script, std::string_view group);

  [[nodiscard]] const Script& script() const { return script_; }
  [[nodiscard]] Plan& plan() { return plan_; }
  [[nodiscard]] const DeadLetters& default_dead_letters() const { return default_dead_letters_; }

  /// Positions in Plan::streams.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
  /// Throws ScriptError if there is no such stream.
  [[nodiscard]] std::size_t resolve(const sql::Name& name) const;
  std::size_t add(Stream stream);

  /// Keeps a short script from making a huge plan, as by `SELECT *` again and again. Throws ScriptError.
  void count_columns(std::size_t columns, Span query);

  void warn(Warning warning) { plan_.warnings.push_back(std::move(warning)); }

  /// A piece of the script on one short line.
  [[nodiscard]] std::string excerpt(Span span) const;

 private:
  const Script& script_;
  DeadLetters default_dead_letters_;
  Plan plan_;
  std::size_t columns_ = 0;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace weir::plan
