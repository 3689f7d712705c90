#include "plan/select_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"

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
    for (std::string& name : scope.source_names()) taken_.insert(std::move(name));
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

std::string spell_reference(const sql::Expr& reference) {
  const std::string name = spell_name(reference.text);
  return printable(reference.qualifier ? fmt::format("{}.{}", spell_name(reference.qualifier->text), name)
                                       : name);
}

class ListBinder {
 public:
  ListBinder(const sql::Select& select, Scope& scope, Catalog& catalog)
      : catalog_(catalog), scope_(scope), names_(scope), has_partition_by_(!select.partition_by.empty()) {
    const Relation& source = scope.relation();
    if (std::max(source.key_count, select.partition_by.size()) > max_key_parts) {
      throw ScriptError(select.span,
                        fmt::format("the key has more parts than the limit of {}", max_key_parts),
                        "put them in a STRUCT");
    }
    key_ = scope.key(select.span);
    if (has_partition_by_) partition_by(select.partition_by);
    for (const sql::Expr& part : key_) {
      const std::string label = scope.compile_item(part).label;
      list_.key_parts.push_back(part.kind == ExprKind::column ? spell_reference(part) : label);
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

  void add_missing_key() {
    for (std::size_t part = 0; part < key_.size(); ++part) {
      if (!std::ranges::contains(list_.columns, part, &Selected::key))
        add_expression(key_[part], std::nullopt, key_[part].span);
    }
  }

  SelectList take() && { return std::move(list_); }

 private:
  void partition_by(const std::vector<sql::Expr>& parts) {
    list_.rekeys = !scope_.is_key(parts);
    if (list_.rekeys && scope_.relation().is_table) {
      throw ScriptError(parts.front().span, "PARTITION BY cannot give a table another key",
                        "GROUP BY can, since it says what becomes of rows that share one");
    }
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
    const auto found =
        std::ranges::find_if(key_, [&](const sql::Expr& part) { return scope_.is_same(part, expression); });
    return found == key_.end() ? std::nullopt : std::optional<std::size_t>(found - key_.begin());
  }

  void expand_star(const sql::SelectItem& item) {
    const Star star = scope_.star(item, has_partition_by_);
    for (std::size_t part = 0; star.adds_key && part < key_.size(); ++part) {
      const auto listed = std::ranges::find_if(star.items, [&](const sql::SelectItem& one) {
        return scope_.is_same(*one.expression, key_[part]);
      });
      add_expression(key_[part], listed == star.items.end() ? std::nullopt : listed->alias, item.span)
          .is_key_of_star = true;
    }
    for (const sql::SelectItem& one : star.items) {
      if (!star.adds_key || !key_part(*one.expression)) add_expression(*one.expression, one.alias, item.span);
    }
  }

  void expand_struct(const sql::Expr& structure, Span span) {
    const Type type = scope_.type_of(structure);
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
    if (written.kind == ExprKind::column) return scope_.result_name(written);
    Field named{.name = names_.name_for(written)};
    if (written.kind == ExprKind::field && named.name == written.text) {
      const Type structure = scope_.type_of(written.operands.front());
      named.declared = std::ranges::find(structure.fields(), written.text, &Field::name)->declared;
    }
    return named;
  }

  Selected& add_expression(const sql::Expr& written, const std::optional<sql::Name>& alias, Span span) {
    catalog_.count_columns(1, span);
    Selected selected{.span = span, .key = key_part(written)};
    if (selected.key && !list_.rekeys) {
      // After a join, the side's own column is NULL in a deletion and in a row without a match.
      selected.expression = scope_.read(*selected.key);
      selected.expression.label = list_.key_parts[*selected.key];
      selected.reads_only_keys = true;
    } else if (written.kind == ExprKind::column) {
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
  bool has_partition_by_;
  std::vector<sql::Expr> key_;
  SelectList list_;
};

}  // namespace

SelectList bind_select_list(const sql::Select& select, Scope& scope, bool adds_key, Catalog& catalog) {
  ListBinder binder(select, scope, catalog);
  for (const sql::SelectItem& item : select.items) binder.add(item);
  if (adds_key) binder.add_missing_key();
  return std::move(binder).take();
}

}  // namespace weir::plan
