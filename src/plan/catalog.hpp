#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plan/plan.hpp"
#include "plan/relation.hpp"
#include "plan/settings.hpp"
#include "sql/ast.hpp"

namespace weir::plan {

/// The plan so far, and the names that the statements so far have defined.
class Catalog {
 public:
  Catalog(std::string_view group, bool shows_final_rows);

  /// The script that the next statements are from. It must outlive them.
  void read_from(const Script& script) { script_ = &script; }
  [[nodiscard]] const Script& script() const { return *script_; }
  [[nodiscard]] Plan& plan() { return plan_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Settings& settings() { return settings_; }
  [[nodiscard]] const DeadLetters& default_dead_letters() const { return default_dead_letters_; }
  /// For `weir query`: a bare SELECT shows a table as it stands at the end.
  [[nodiscard]] bool shows_final_rows() const { return shows_final_rows_; }

  /// A stream's position in Plan::streams.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
  [[nodiscard]] std::map<std::string, Relation>& views() { return views_; }

  // These throw ScriptError if the name stands for no such thing.
  [[nodiscard]] std::size_t resolve_stream(const sql::Name& name) const;
  [[nodiscard]] Relation resolve(const sql::Name& name) const;

  std::size_t add(Stream stream);
  void add_view(Relation view);
  /// For an INSERT INTO. Gives how many queries had asked for the name before.
  std::size_t claim_query_name(const std::string& name);
  [[nodiscard]] bool is_claimed(const std::string& name) const { return insert_names_.contains(name); }
  /// Frees the name of a stream or view. Queries that already use it go on doing so.
  void forget(const std::string& name);

  /// These keep a short script from making a huge plan, as by `SELECT *` again and again, or by views
  /// that each use the last one twice. They throw ScriptError.
  void count_columns(std::size_t columns, Span query);
  void count_operations(const std::vector<Branch>& branches, Span query);
  /// Of one query.
  static void count_nodes(std::size_t nodes, Span query);

  void warn(Warning warning) { plan_.warnings.push_back(std::move(warning)); }

  /// A piece of the script on one short line.
  [[nodiscard]] std::string excerpt(Span span) const;

 private:
  const Script* script_ = nullptr;
  bool shows_final_rows_;
  DeadLetters default_dead_letters_;
  Settings settings_;
  Plan plan_;
  std::size_t columns_ = 0;
  std::size_t operations_ = 0;
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, Relation> views_;
  std::map<std::string, std::size_t> insert_names_;
};

}  // namespace weir::plan
