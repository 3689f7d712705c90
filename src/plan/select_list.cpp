#include "plan/select_list.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace weir::plan {
namespace {

/// Makes up names that no source column and no earlier made-up name has.
class NameMaker {
 public:
  explicit NameMaker(const Stream& source) {
    for (std::size_t position = 0; position < source.column_count(); ++position) {
      taken_.insert(source.column(position).name);
    }
  }

  std::string name_for(const sql::Expr& expression) {
    if (expression.kind == sql::ExprKind::column) return expression.text;
    if (expression.kind != sql::ExprKind::field) return numbered("KSQL_COL", next_column_);
    std::size_t suffix = 1;
    return taken_.insert(expression.text).second ? expression.text : numbered(expression.text, suffix);
  }

 private:
  std::string numbered(std::string_view stem, std::size_t& next) {
    while (true) {
      std::string name = fmt::format("{}_{}", stem, next++);
      if (taken_.insert(name).second) return name;
    }
  }

  std::set<std::string> taken_;
  std::size_t next_column_ = 0;
};

void expand_star(const sql::SelectItem& item, Scope& scope, std::vector<Selected>& out) {
  if (item.star_qualifier) scope.require_own(*item.star_qualifier);
  const Stream& source = scope.stream();
  if (source.value.columns.empty()) {
    throw ScriptError(item.span, fmt::format("the schema of {} names no properties", spell_name(source.name)),
                      "select ROWVALUE for the whole value, or declare the columns");
  }
  for (std::size_t position = 0; position < source.column_count(); ++position) {
    const Field& column = source.column(position);
    out.push_back({.field = Field{.name = column.name, .type = column.type},
                   .expression = scope.read(position),
                   .span = item.span,
                   .copies = position});
  }
}

Selected bind_item(const sql::SelectItem& item, Scope& scope, NameMaker& names) {
  const sql::Expr& written = *item.expression;
  Selected selected{.expression = scope.compile(written), .span = item.span};
  selected.field = {.name = item.alias ? item.alias->text : names.name_for(written),
                    .type = selected.expression.code->type()};
  if (selected.field.type.is(TypeKind::null)) {
    throw ScriptError(written.span, "a column needs a type, and NULL has none", "write CAST(NULL AS STRING)");
  }
  if (written.kind == sql::ExprKind::column) selected.copies = scope.resolve(written);
  return selected;
}

}  // namespace

std::vector<Selected> bind_select_list(const sql::Select& select, Scope& scope) {
  std::vector<Selected> columns;
  NameMaker maker(scope.stream());
  std::set<std::string> names;
  for (const sql::SelectItem& item : select.items) {
    if (item.expression) {
      columns.push_back(bind_item(item, scope, maker));
    } else {
      expand_star(item, scope, columns);
    }
    for (std::size_t i = names.size(); i < columns.size(); ++i) {
      if (names.insert(columns[i].field.name).second) continue;
      throw ScriptError(item.span,
                        fmt::format("the result has two columns named {}", spell_name(columns[i].field.name)),
                        "rename one of them with AS");
    }
  }
  return columns;
}

}  // namespace weir::plan
