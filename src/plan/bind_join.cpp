#include "plan/bind_join.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "plan/bind_windows.hpp"
#include "plan/join_rules.hpp"
#include "plan/node_input.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/syntax.hpp"
#include "plan/table_steps.hpp"

namespace weir::plan {
namespace {

using Kind = sql::Join::Kind;

/// In `weir query`, a join without WITHIN pairs rows however far apart they are: this is over 30,000 years.
constexpr sql::Within any_time = {
    .before = std::int64_t{1} << 50U, .after = std::int64_t{1} << 50U, .grace = 0};

bool names_column(const sql::Select& select, const std::string& alias, const std::string& column) {
  bool is_named = false;
  for_each_expression(select, [&](const sql::Expr& expression) {
    for_each_reference(expression, [&](const sql::Expr& reference) {
      if (reference.text == column && (!reference.qualifier || reference.qualifier->text == alias))
        is_named = true;
    });
  });
  return is_named;
}

/// Rows that enter a join, and the columns of theirs that it keeps.
struct Stored {
  std::unique_ptr<Scope> scope;
  std::vector<std::size_t> positions;
};

class JoinBinder {
 public:
  JoinBinder(const sql::Select& select, std::vector<Relation> sources, Catalog& catalog)
      : select_(select), catalog_(catalog) {
    const bool looks_up = !sources.front().is_table;
    for (std::size_t side = 0; side < sources.size(); ++side) {
      const sql::Source& written = side == 0 ? select.source : select.joins[side - 1].source;
      refuse_kafka_values(sources[side], "JOIN", written.name.span, catalog);
      // A lookup sees to the TTL itself.
      if (!looks_up) sources[side] = with_own_ttl(std::move(sources[side]), select.span, catalog);
      add_side(written, sources[side]);
    }
    names_ = std::make_unique<JoinScope>(catalog, Relation(), sides_, std::vector<sql::Expr>());
  }

  std::unique_ptr<Scope> bind() && {
    Stored left = std::move(stored_.front());
    Relation joined;
    for (std::size_t side = 1; side < sides_.size(); ++side) {
      if (side > 1) left = store_all(std::move(joined));
      joined = Relation::of(add_join(side, left));
      joined.is_hopping = left.scope->relation().is_hopping;
    }
    return std::make_unique<JoinScope>(catalog_, std::move(joined), sides_, choose_key());
  }

 private:
  void add_side(const sql::Source& written, const Relation& relation) {
    JoinSide side{.alias = written.alias.value_or(written.name), .key_count = relation.key_count};
    if (side.alias.text.empty())
      throw ScriptError(written.name.span, "a subquery in a join needs a name", "add AS and a name after it");
    for (std::size_t earlier = 0; earlier < sides_.size(); ++earlier) {
      const Relation& other = stored_[earlier].scope->relation();
      const bool is_self_join = relation.is_stream && other.is_stream && relation.name == other.name;
      if (is_self_join && !catalog_.shows_final_rows()) {
        throw ScriptError(written.name.span, spell_name(relation.name) + " cannot be joined to itself",
                          "ksqlDB refuses this too; select from it in a view or a subquery, and join that");
      }
      if (sides_[earlier].alias.text == side.alias.text)
        throw ScriptError(side.alias.span, "two sources are called " + spell_name(side.alias.text),
                          "rename one of them with AS");
    }

    Stored stored{.scope = std::make_unique<Scope>(catalog_, relation, side.alias.text)};
    side.declared_count = stored.scope->declared_count();
    for (std::size_t position = 0; position < stored.scope->column_count(); ++position) {
      if (position >= side.declared_count && !stores_pseudo_column(*stored.scope, position, side.alias.text))
        continue;
      stored.positions.push_back(position);
      side.columns.push_back(stored.scope->column(position));
    }
    sides_.push_back(std::move(side));
    stored_.push_back(std::move(stored));
  }

  /// The small ones are stored whether or not they are read, so that editing the query leaves its state
  /// alone.
  [[nodiscard]] bool stores_pseudo_column(const Scope& scope, std::size_t position,
                                          const std::string& alias) const {
    const std::string& name = scope.column(position).name;
    if (scope.find(reference_to(name, {})) != position) return false;
    return is_reserved_column(name) || names_column(select_, alias, name);
  }

  [[nodiscard]] Stored store_all(Relation joined) const {
    Stored stored;
    stored.positions.resize(joined.columns.size() - joined.key_count);
    std::ranges::iota(stored.positions, joined.key_count);
    stored.scope = std::make_unique<JoinScope>(catalog_, std::move(joined), sides_, std::vector<sql::Expr>());
    return stored;
  }

  [[nodiscard]] bool equals_key(const sql::Expr& expression) const {
    return std::ranges::any_of(equal_to_key_,
                               [&](const sql::Expr& known) { return names_->is_same(known, expression); });
  }

  Input add_join(std::size_t side, Stored& earlier) {
    const sql::Join& written = select_.joins[side - 1];
    Stored& own = stored_[side];
    const JoinKeys keys = find_join_keys(written, side, *names_, catalog_);
    const JoinOperand left{
        .relation = earlier.scope->relation(),
        .key = *keys.left,
        .has_key = side == 1 ? earlier.scope->is_key({keys.left, 1}) : equals_key(*keys.left)};
    const JoinOperand right{
        .relation = own.scope->relation(), .key = *keys.right, .has_key = own.scope->is_key({keys.right, 1})};
    check_join(written, side == 1, left, right, catalog_);

    const operators::Outer outer{.left = written.kind == Kind::left || written.kind == Kind::full,
                                 .right = written.kind == Kind::right || written.kind == Kind::full};
    const bool is_foreign = left.relation.is_table && !left.has_key;
    Input left_rows = enter(left, earlier, outer.left);
    Input right_rows = enter(right, own, outer.right);
    require_same_type(left_rows.shape.columns[is_foreign ? left_rows.shape.key_count : 0].type,
                      right_rows.shape.columns.front().type, written.condition.span);
    const NodeNames names = name_node(written, keys, side);
    if (is_foreign) {
      keep_left_key();
      return join_on_foreign_key(std::move(left_rows), std::move(right_rows), outer.left, names);
    }
    left_key_.clear();
    if (!left.has_key || written.kind == Kind::full) equal_to_key_.clear();
    if (written.kind != Kind::full) equal_to_key_.insert(equal_to_key_.end(), {left.key, right.key});
    return join(choose_spec(written, left.relation, right.relation, outer), std::move(left_rows),
                std::move(right_rows), names);
  }

  /// A table that is joined on a foreign key keeps its own key, and the foreign key comes next.
  Input enter(const JoinOperand& operand, Stored& stored, bool keeps_unmatched) {
    const Relation& relation = operand.relation;
    Scope& scope = *stored.scope;
    NodeInput input;
    if (relation.is_table || operand.has_key) {
      for (std::size_t position = 0; position < relation.key_count; ++position)
        input.add(relation.columns[position].name, scope.read(position));
      input.end_key(/*is_new=*/false);
    }
    if (!operand.has_key) {
      expr::Labelled key = scope.compile(operand.key);
      require_key_type(key.code->type(), "a join", operand.key.span);
      input.add(canonical_text(operand.key, *names_), std::move(key));
      if (!relation.is_table) input.end_key(/*is_new=*/true);
    }
    catalog_.count_columns(stored.positions.size() * relation.branches.size(), select_.span);
    for (const std::size_t position : stored.positions)
      input.add(scope.column(position).name, scope.read(position));

    Input rows = std::move(input).project({.shape = relation.shape(), .branches = relation.branches},
                                          /*keeps_window=*/true);
    if (relation.is_table) return rows;
    std::vector<std::string> required_key;
    if (!keeps_unmatched) required_key.push_back(catalog_.excerpt(operand.key.span));
    admit(std::move(required_key), "the join", rows.branches);
    return rows;
  }

  static void require_same_type(const Type& left, const Type& right, Span condition) {
    if (left == right) return;
    throw ScriptError(condition,
                      fmt::format("a join cannot match {} with {}", left.to_string(), right.to_string()),
                      fmt::format("keys must have the same type: write CAST(... AS {})", right.to_string()));
  }

  [[nodiscard]] operators::Spec choose_spec(const sql::Join& written, const Relation& left,
                                            const Relation& right, operators::Outer outer) const {
    if (left.is_table) return operators::TableJoin{.outer = outer};
    if (!right.is_table) return bind_within(written.within.value_or(any_time), outer);
    const TableRules rules =
        right.is_stream ? *catalog_.plan().streams[right.branches.front().source].table : TableRules();
    return operators::Lookup{
        .keeps_unmatched = outer.left, .ttl = rules.ttl_millis, .is_global = rules.is_global};
  }

  [[nodiscard]] NodeNames name_node(const sql::Join& written, const JoinKeys& keys, std::size_t side) const {
    constexpr std::array<std::string_view, 4> kinds = {"join", "left join", "right join", "full join"};
    NodeNames names{.span = written.span};
    names.label = fmt::format("{} on {}", kinds[static_cast<std::size_t>(written.kind)],
                              catalog_.excerpt(written.condition.span));
    names.identity =
        fmt::format("{} = {}", canonical_text(*keys.left, *names_), canonical_text(*keys.right, *names_));
    for (const JoinSide& stored : std::span(sides_).first(side + 1)) {
      names.identity += ';';
      for (const Field& column : stored.columns) names.identity += ' ' + spell_name(column.name);
    }
    return names;
  }

  void keep_left_key() {
    const JoinSide& left = sides_.front();
    for (const Field& column : std::span(left.columns).first(left.key_count))
      left_key_.push_back(reference_to(column.name, select_.span, left.alias));
    if (left_key_.size() == 1) equal_to_key_ = left_key_;
  }

  [[nodiscard]] bool is_wanted_as_key(const sql::Expr& column) const {
    if (!select_.group_by.empty())
      return select_.group_by.size() == 1 && names_->is_same(select_.group_by.front(), column);
    return std::ranges::any_of(select_.items, [&](const sql::SelectItem& item) {
      if (item.expression) return !item.expands_struct && names_->is_same(*item.expression, column);
      return !item.star_qualifier || item.star_qualifier->text == sides_[names_->side_of(column)].alias.text;
    });
  }

  /// As in ksqlDB: of the columns that equal the key, the first that the query selects.
  [[nodiscard]] std::vector<sql::Expr> choose_key() const {
    if (!left_key_.empty()) return left_key_;
    std::vector<sql::Expr> key;
    for (const sql::Expr& candidate : equal_to_key_) {
      if (candidate.kind != sql::ExprKind::column) continue;
      if (is_wanted_as_key(candidate)) return {candidate};
      if (key.empty()) key.push_back(candidate);
    }
    return key;
  }

  const sql::Select& select_;
  Catalog& catalog_;
  std::vector<JoinSide> sides_;
  std::vector<Stored> stored_;           // one for each side
  std::unique_ptr<JoinScope> names_;     // has no rows: it only finds columns
  std::vector<sql::Expr> equal_to_key_;  // of the rows joined so far
  std::vector<sql::Expr> left_key_;      // their key, after a join on a foreign key
};

}  // namespace

std::unique_ptr<Scope> bind_joins(const sql::Select& select, std::vector<Relation> sources,
                                  Catalog& catalog) {
  return JoinBinder(select, std::move(sources), catalog).bind();
}

}  // namespace weir::plan
