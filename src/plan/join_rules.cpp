#include "plan/join_rules.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "plan/syntax.hpp"

namespace weir::plan {
namespace {

using Kind = sql::Join::Kind;

/// The one source that an operand of ON reads.
std::size_t side_read_by(const sql::Expr& operand, const JoinScope& names) {
  std::set<std::size_t> sides;
  const sql::Expr* unknown = nullptr;
  for_each_reference(operand, [&](const sql::Expr& reference) {
    // A bare word that is no column may be a unit of time.
    if (reference.qualifier || names.knows(reference.text)) {
      sides.insert(names.side_of(reference));
    } else {
      unknown = &reference;
    }
  });
  if (sides.size() == 1) return *sides.begin();
  if (sides.empty() && unknown != nullptr) return names.side_of(*unknown);
  throw ScriptError(operand.span,
                    "each side of a join's condition must read the columns of exactly one source",
                    "other conditions belong in WHERE");
}

void check_kinds(const sql::Join& join, const Relation& left, const Relation& right, bool needs_within) {
  if (left.is_table && !right.is_table) {
    throw ScriptError(join.span, "a table cannot be joined to a stream that comes after it",
                      "put the stream first: FROM stream JOIN table");
  }
  if (!right.is_table && !join.within && needs_within) {
    throw ScriptError(join.span, "a join of two streams needs WITHIN",
                      "say how far apart in time rows may be, before ON: WITHIN 1 MINUTE");
  }
  if (right.is_table && join.within) {
    throw ScriptError(join.within->span, "a join with a table takes no WITHIN",
                      "remove it: rows meet the table as it stands");
  }
  if (right.is_table && !left.is_table && (join.kind == Kind::right || join.kind == Kind::full)) {
    throw ScriptError(join.span, "a stream and a table have no RIGHT or FULL join",
                      "only the stream's rows give results: write JOIN or LEFT JOIN");
  }
}

void require_primary_key(const JoinOperand& table) {
  if (table.has_key) return;
  const Relation& relation = table.relation;
  throw ScriptError(
      table.key.span,
      fmt::format("a join must be on the PRIMARY KEY of the table {}", spell_name(relation.name)),
      relation.key_count == 1 ? "that is " + spell_name(relation.columns.front().name)
                              : "that must be one column: a STRUCT can hold several parts");
}

void check_foreign_key(const sql::Join& join, bool is_first, const JoinOperand& left) {
  if (!is_first) {
    throw ScriptError(
        left.key.span,
        "this is not the key of the tables joined so far, and only the first join can be on a foreign key",
        "make the earlier joins a view or a subquery, and join that");
  }
  if (join.kind == Kind::right || join.kind == Kind::full) {
    throw ScriptError(join.span, "a join on a foreign key cannot be RIGHT or FULL",
                      "the result has the left table's key: write JOIN or LEFT JOIN");
  }
}

void check_windows(const sql::Join& join, const JoinOperand& left, const JoinOperand& right,
                   const Plan& plan) {
  const std::optional<formats::Windowing>& first = left.relation.window;
  const std::optional<formats::Windowing>& second = right.relation.window;
  if (!first && !second) return;
  const std::string why = "a window is a part of the key, so rows match only if their windows do";
  if (!first || !second)
    throw ScriptError(join.span, "a windowed source cannot be joined to one without windows", why);
  if (first->size_millis.has_value() != second->size_millis.has_value())
    throw ScriptError(join.span, "sessions cannot be joined to windows of a fixed size", why);
  for (const JoinOperand* operand : {&left, &right}) {
    if (!operand->has_key)
      throw ScriptError(operand->key.span, "a windowed source can only be joined on its key", why);
  }
  // ksqlDB lets unlike windows pass where it moves the rows anyway: for keys with a registry's frame.
  const formats::Format format = plan.streams[left.relation.branches.front().source].key.format;
  const bool is_alike = first == second && left.relation.is_hopping == right.relation.is_hopping &&
                        format == plan.streams[right.relation.branches.front().source].key.format;
  if (!is_alike && !traits_of(format).is_framed)
    throw ScriptError(join.span,
                      "windowed sources must have the same kind of window, size and key format to be joined",
                      why);
}

}  // namespace

JoinKeys find_join_keys(const sql::Join& join, std::size_t side, const JoinScope& names,
                        const Catalog& catalog) {
  const sql::Expr& condition = join.condition;
  if (condition.kind != sql::ExprKind::equal) {
    throw ScriptError(
        condition.span, "a join's condition must be one equality",
        "to match on several columns, compare a STRUCT of them; other conditions belong in WHERE");
  }
  JoinKeys keys{.left = &condition.operands.front(), .right = &condition.operands.back()};
  std::size_t left = side_read_by(*keys.left, names);
  std::size_t right = side_read_by(*keys.right, names);
  if (left > right) {
    std::swap(left, right);
    std::swap(keys.left, keys.right);
  }
  if (right != side || left == right) {
    throw ScriptError(condition.span,
                      fmt::format("this condition must compare {} with a source before it",
                                  catalog.excerpt(join.source.alias.value_or(join.source.name).span)),
                      "other conditions belong in WHERE");
  }
  return keys;
}

void check_join(const sql::Join& join, bool is_first, const JoinOperand& left, const JoinOperand& right,
                Catalog& catalog) {
  check_kinds(join, left.relation, right.relation, /*needs_within=*/!catalog.shows_final_rows());
  if (right.relation.is_table) require_primary_key(right);
  if (left.relation.is_table && !left.has_key) check_foreign_key(join, is_first, left);
  check_windows(join, left, right, catalog.plan());
}

}  // namespace weir::plan
