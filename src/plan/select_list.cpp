#include "plan/select_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace weir::plan {
namespace {

using sql::ExprKind;

/// LINE_2 gives LINE.
std::string without_number(const std::string& name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  const bool is_numbered =
      last != std::string::npos && last > 0 && last + 1 < name.size() && name[last] == '_';
  return is_numbered ? name.substr(0, last) : name;
}

/// Makes up names that no source column and no earlier made-up name has.
class NameMaker {
 public:
  explicit NameMaker(const Scope& scope) {
    for (std::size_t position = 0; position < scope.declared_count(); ++position)
      taken_.insert(scope.column(position).name);
  }

  std::string name_for(const sql::Expr& expression) {
    if (expression.kind != ExprKind::field) return numbered("KSQL_COL", next_column_);
    // ksqlDB takes a field's own number for one that it made up, and consumers know the names that result.
    const std::string stem = without_number(expression.text);
    return taken_.insert(stem).second ? stem : numbered(stem, next_suffix_.emplace(stem, 1).first->second);
  }

 private:
  std::string numbered(std::string_view stem, std::size_t& next) {
    while (true) {
      std::string name = fmt::format("{}_{}", stem, next++);
      if (taken_.insert(name).second) return name;
    }
  }

  std::set<std::string> taken_;
  std::map<std::string, std::size_t> next_suffix_;
  std::size_t next_column_ = 0;
};

std::size_t count_nodes(const sql::Expr& expression) {
  std::size_t count = 1;
  for (const sql::Expr& operand : expression.operands) count += count_nodes(operand);
  return count;
}

class ListBinder {
 public:
  ListBinder(const sql::Select& select, Scope& scope, Catalog& catalog)
      : catalog_(catalog), scope_(scope), names_(scope) {
    const Relation& source = scope.relation();
    if (std::max(source.key_count, select.partition_by.size()) > max_key_parts) {
      throw ScriptError(select.span,
                        fmt::format("the key has more parts than the limit of {}", max_key_parts),
                        "put them in a STRUCT");
    }
    for (std::size_t position = 0; position < source.key_count; ++position)
      key_.push_back({.kind = ExprKind::column, .span = select.span, .text = source.columns[position].name});
    if (!select.partition_by.empty()) partition_by(select.partition_by);
    for (const sql::Expr& part : key_) {
      const std::string label = scope.compile_item(part).label;
      list_.key_parts.push_back(part.kind == ExprKind::column ? spell_name(part.text) : label);
    }
  }

  void add(const sql::SelectItem& item) {
    if (!item.expression) {
      expand_star(item);
    } else if (item.expands_struct) {
      expand_struct(*item.expression, item.span);
    } else {
      add_expression(*item.expression, item.alias, item.span);
    }
  }

  SelectList take() && { return std::move(list_); }

 private:
  void partition_by(const std::vector<sql::Expr>& parts) {
    list_.rekeys = !std::ranges::equal(parts, key_, is_same_expression);
    key_.clear();
    if (parts.size() == 1 && parts.front().kind == ExprKind::null_literal) return;
    for (const sql::Expr& part : parts) {
      if (part.kind == ExprKind::null_literal) {
        throw ScriptError(part.span, "NULL cannot be one part of a key",
                          "PARTITION BY NULL, alone, makes a stream without a key");
      }
      if (key_part(part)) throw ScriptError(part.span, "PARTITION BY has this twice", "remove one of them");
      key_.push_back(part);
    }
  }

  [[nodiscard]] std::optional<std::size_t> key_part(const sql::Expr& expression) const {
    const auto found = std::ranges::find_if(
        key_, [&](const sql::Expr& part) { return is_same_expression(part, expression); });
    return found == key_.end() ? std::nullopt : std::optional<std::size_t>(found - key_.begin());
  }

  /// The key, then the other value and header columns, and last what is left of the source's key.
  void expand_star(const sql::SelectItem& item) {
    if (item.star_qualifier) scope_.require_own(*item.star_qualifier);
    const Relation& source = scope_.relation();
    if (scope_.declared_count() == 0) {
      throw ScriptError(item.span,
                        fmt::format("the schema of {} names no properties", spell_name(source.name)),
                        "select ROWVALUE for the whole value, or declare the columns");
    }
    for (const sql::Expr& part : key_) add_expression(part, std::nullopt, item.span).is_key_of_star = true;
    for (std::size_t i = 0; i < scope_.declared_count(); ++i) {
      const Field& column = scope_.column((i + source.key_count) % scope_.declared_count());
      const sql::Expr reference{.kind = ExprKind::column, .span = item.span, .text = column.name};
      if (!key_part(reference)) add_expression(reference, std::nullopt, item.span);
    }
  }

  void expand_struct(const sql::Expr& structure, Span span) {
    const Type type = scope_.compile_item(structure).code->type();
    if (!type.is(TypeKind::structure)) {
      throw ScriptError(span, "->* needs a STRUCT, found " + type.to_string(), "remove ->*");
    }
    sql::Expr access{.kind = ExprKind::field, .span = span, .operands = {structure}};
    for (const Field& field : type.fields()) {
      // Each field has the whole expression compiled again.
      catalog_.count_columns(count_nodes(structure), span);
      access.text = field.name;
      add_expression(access, sql::Name{.text = field.name, .declared = field.declared}, span);
    }
  }

  Field name_of(const sql::Expr& written, const std::optional<sql::Name>& alias) {
    if (alias) return {.name = alias->text, .declared = alias->declared};
    if (written.kind == ExprKind::column) {
      const Field& column = scope_.column(scope_.resolve(written));
      return {.name = column.name, .declared = column.declared};
    }
    Field named{.name = names_.name_for(written)};
    if (written.kind == ExprKind::field && named.name == written.text) {
      const Type structure = scope_.compile_item(written.operands.front()).code->type();
      named.declared = std::ranges::find(structure.fields(), written.text, &Field::name)->declared;
    }
    return named;
  }

  Selected& add_expression(const sql::Expr& written, const std::optional<sql::Name>& alias, Span span) {
    catalog_.count_columns(1, span);
    Selected selected{.span = span, .key = key_part(written)};
    if (written.kind == ExprKind::column) {
      const std::size_t position = scope_.resolve(written);
      selected.expression = scope_.read(position);
      selected.reads_only_keys = position < scope_.relation().key_count;
      selected.is_untouched_value = position >= scope_.declared_count() && written.text == "ROWVALUE";
    } else {
      selected.expression = scope_.compile_item(written);
      selected.reads_only_keys = std::ranges::all_of(
          scope_.last_read(), [&](std::size_t position) { return position < scope_.relation().key_count; });
    }
    selected.field = name_of(written, alias);
    selected.field.type = selected.expression.code->type();
    return list_.columns.emplace_back(std::move(selected));
  }

  Catalog& catalog_;
  Scope& scope_;
  NameMaker names_;
  std::vector<sql::Expr> key_;
  SelectList list_;
};

}  // namespace

SelectList bind_select_list(const sql::Select& select, Scope& scope, Catalog& catalog) {
  ListBinder binder(select, scope, catalog);
  for (const sql::SelectItem& item : select.items) binder.add(item);
  return std::move(binder).take();
}

}  // namespace weir::plan
