#include "plan/bind_pattern.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "pattern/compile.hpp"
#include "plan/assignment.hpp"
#include "plan/node_input.hpp"
#include "plan/pattern_terms.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/select_list.hpp"
#include "plan/syntax.hpp"
#include "plan/time_order.hpp"

namespace weir::plan {
namespace {

/// For the canonical text of a condition, where a qualifier is a variable and no alias.
class QualifiedNames final : public Scope {
 public:
  explicit QualifiedNames(const Catalog& catalog) : Scope(catalog, Relation(), "", nullptr) {}

  [[nodiscard]] std::string canonical_name(const sql::Expr& reference) const override {
    return (reference.qualifier ? spell_name(reference.qualifier->text) + '.' : "") +
           spell_name(reference.text);
  }
};

std::string describe_rows_and_skip(const sql::MatchRecognize& clause) {
  constexpr auto rows = std::to_array<std::string_view>(
      {"one row per match", "one row per match or timeout", "all rows per match",
       "all rows per match that is not empty", "all rows, matched or not"});
  constexpr auto skips = std::to_array<std::string_view>(
      {"past the last row", "to the next row", "to the first ", "to the last "});
  return fmt::format("{}, skip {}{}", rows[std::to_underlying(clause.rows)],
                     skips[std::to_underlying(clause.skip)],
                     clause.skip_target.text.empty() ? "" : spell_name(clause.skip_target.text));
}

class PatternBinder {
 public:
  PatternBinder(const sql::Source& source, const Relation& input, Catalog& catalog)
      : clause_(*source.recognize),
        catalog_(catalog),
        rows_(catalog, input, clause_.input_alias.value_or(source.name).text),
        variables_(clause_),
        scope_{.clause = clause_,
               .variables = variables_,
               .rows = rows_,
               .aggregates = catalog.settings().aggregates} {
    definition_.rows = clause_.rows;
    definition_.skip = clause_.skip;
    definition_.skip_name = clause_.skip_target;
    definition_.within = clause_.within;
    if (!clause_.skip_target.text.empty()) definition_.skip_target = variables_.resolve(clause_.skip_target);
  }

  Relation bind() && {
    add_key();
    if (clause_.order_by) require_time_order(*clause_.order_by, rows_);
    if (definition_.gives_all_rows()) choose_shown_columns();
    store_columns();
    add_conditions();
    add_measures();

    const Relation& source = rows_.relation();
    catalog_.count_columns((key_labels_.size() + stored_.count) * source.branches.size(), clause_.span);
    Input rows = std::move(input_).project({.shape = source.shape(), .branches = source.branches},
                                           /*keeps_window=*/false);
    admit(key_labels_, "PARTITION BY", rows.branches);
    definition_.columns.assign(rows.shape.values().begin(), rows.shape.values().end());

    const NodeNames names = {.span = clause_.span, .label = label(), .identity = identity()};
    const bool gives_all_rows = definition_.gives_all_rows();
    if (gives_all_rows)
      output_.columns.insert(output_.columns.end(), definition_.columns.begin(), definition_.columns.end());
    operators::Recognition spec{.program = pattern::compile(std::move(definition_), clause_.pattern)};
    Relation matches = Relation::of(recognize(std::move(spec), std::move(rows), output_, names));
    if (gives_all_rows) arrange_all_rows(matches);
    return matches;
  }

 private:
  void add_output(Field field, Span span) {
    if (!output_names_.insert(field.name).second) {
      throw ScriptError(
          span, fmt::format("MATCH_RECOGNIZE gives two columns named {}", spell_name(field.name)),
          definition_.gives_all_rows()
              ? "ALL ROWS PER MATCH gives each column of the input, so a measure needs another name"
              : "the columns of PARTITION BY are given too; each measure needs a name of its own");
    }
    output_.columns.push_back(std::move(field));
  }

  void add_key() {
    // Its parts are checked and named as those of any other PARTITION BY.
    sql::Select select{.span = clause_.span, .partition_by = clause_.partition_by};
    for (const sql::Expr& part : clause_.partition_by) {
      require_key_type(rows_.compile(part).code->type(), "PARTITION BY", part.span);
      select.items.push_back({.span = part.span, .expression = part});
      key_labels_.push_back(catalog_.excerpt(part.span));
      key_texts_.push_back(canonical_text(part, rows_));
      if (part.kind == sql::ExprKind::column) key_positions_.insert(rows_.resolve(part));
    }
    SelectList key = bind_select_list(select, rows_, /*adds_key=*/false, catalog_);
    for (Selected& part : key.columns) {
      input_.add(part.field.name, std::move(part.expression));
      add_output(std::move(part.field), part.span);
    }
    output_.key_count = key.columns.size();
    // A window that is dropped from the key no longer places the row.
    input_.end_key(key.columns.empty() || key.rekeys || rows_.relation().window.has_value());
  }

  void choose_shown_columns() {
    for (std::size_t position = 0; position < rows_.declared_count(); ++position) {
      if (key_positions_.contains(position)) continue;
      shown_.push_back(position);
      if (output_names_.insert(rows_.column(position).name).second) continue;
      throw ScriptError(
          clause_.rows_span,
          fmt::format("MATCH_RECOGNIZE gives two columns named {}", spell_name(rows_.column(position).name)),
          "name the partition's key in a view or a subquery, and match that");
    }
  }

  void store_columns() {
    std::set<std::size_t> reads(shown_.begin(), shown_.end());
    for (std::size_t variable = 0; variable < variables_.names().size(); ++variable) {
      const sql::Expr* condition = variables_.condition(variable);
      if (condition == nullptr) continue;
      FormulaSurvey survey = survey_formula(*condition, FormulaOf::condition, scope_);
      row_only_[variable] = survey.row_only_for.test(variable);
      if (!row_only_.test(variable)) reads.merge(survey.reads);
    }
    for (const sql::MatchRecognize::Named& measure : clause_.measures)
      reads.merge(survey_formula(measure.expression, FormulaOf::measure, scope_).reads);

    stored_.positions.assign(reads.begin(), reads.end());
    stored_.count = reads.size() + row_only_.count();
    for (const std::size_t position : reads) input_.add(rows_.column(position).name, rows_.read(position));
  }

  void add_conditions() {
    std::size_t next_column = stored_.positions.size();
    for (std::size_t variable = 0; variable < variables_.names().size(); ++variable) {
      pattern::Definition::Condition& bound = definition_.variables.emplace_back();
      bound.name = variables_.names()[variable];
      const sql::Expr* condition = variables_.condition(variable);
      if (row_only_.test(variable)) {
        input_.add("FITS " + bound.name, compile_row_condition(*condition, rows_));
        bound.column = next_column++;
      } else if (condition != nullptr) {
        bound.formula = compile_formula(*condition, FormulaOf::condition, scope_, stored_);
      }
    }
  }

  void add_measures() {
    catalog_.count_columns(clause_.measures.size(), clause_.span);
    for (const auto& [name, expression] : clause_.measures) {
      definition_.measures.push_back(compile_formula(expression, FormulaOf::measure, scope_, stored_));
      const Type& type = definition_.measures.back().value.code->type();
      if (has_null_type(type))
        throw ScriptError(expression.span, "a measure needs a type, and NULL has none",
                          "write CAST(NULL AS STRING)");
      require_unreserved(name.text, name.span);
      add_output({.name = name.text, .type = type, .declared = name.declared}, name.span);
    }
    if (output_names_.empty()) {
      throw ScriptError(clause_.span, "MATCH_RECOGNIZE gives no columns",
                        "add MEASURES, such as MEASURES COUNT(*) AS length, or write ALL ROWS PER MATCH");
    }
  }

  /// The standard's order: the key, the column of ORDER BY, the measures and the input's other columns. What
  /// only the matcher reads is left out.
  void arrange_all_rows(Relation& matches) const {
    const std::size_t first_stored = matches.key_count + clause_.measures.size();
    const std::optional<std::size_t> time = clause_.order_by ? rows_.find(*clause_.order_by) : std::nullopt;
    std::vector<Field> columns;
    Project project;
    const auto add = [&](std::size_t position, const Field& field) {
      project.columns.push_back(
          {.code = expr::make_column(position, field.type), .label = printable(spell_name(field.name))});
      columns.push_back(field);
    };
    const auto add_shown = [&](bool is_time) {
      for (const std::size_t position : shown_) {
        if ((position == time) != is_time) continue;
        const std::size_t stored =
            std::ranges::lower_bound(stored_.positions, position) - stored_.positions.begin();
        add(first_stored + stored, rows_.column(position));
      }
    };
    for (std::size_t position = 0; position < matches.key_count; ++position)
      add(position, matches.columns[position]);
    add_shown(/*is_time=*/true);
    for (std::size_t position = matches.key_count; position < first_stored; ++position)
      add(position, matches.columns[position]);
    add_shown(/*is_time=*/false);
    matches.columns = std::move(columns);
    append(std::move(project), matches.branches);
  }

  [[nodiscard]] std::string describe(const std::vector<std::string>& key) const {
    std::string text = fmt::format("match ({})", canonical_text(clause_.pattern));
    if (clause_.within) text += fmt::format(" within {} ms", *clause_.within);
    if (!key.empty()) text += fmt::format(" by {}", fmt::join(key, ", "));
    return fmt::format("{}, {}", text, describe_rows_and_skip(clause_));
  }

  [[nodiscard]] std::string label() const { return describe(key_labels_); }

  /// Measures are computed from the stored rows, so they may change as long as they read the same columns.
  [[nodiscard]] std::string identity() const {
    std::set<std::string> parts;
    for (const sql::MatchRecognize::Subset& subset : clause_.subsets) {
      std::set<std::string> members;
      for (const sql::Name& member : subset.variables) members.insert(spell_name(member.text));
      parts.insert(fmt::format("{} = ({})", spell_name(subset.name.text), fmt::join(members, ", ")));
    }
    const QualifiedNames names(catalog_);
    for (const auto& [name, condition] : clause_.definitions)
      parts.insert(fmt::format("{} as {}", spell_name(name.text), canonical_text(condition, names)));
    std::vector<std::string> columns;
    columns.reserve(stored_.positions.size());
    for (const std::size_t position : stored_.positions)
      columns.push_back(spell_name(rows_.column(position).name));
    return fmt::format("{}, with ({}), storing ({})", describe(key_texts_), fmt::join(parts, ", "),
                       fmt::join(columns, ", "));
  }

  const sql::MatchRecognize& clause_;
  Catalog& catalog_;
  Scope rows_;
  PatternVariables variables_;
  MatchScope scope_;

  NodeInput input_;
  pattern::Definition definition_;
  Shape output_;
  std::set<std::string> output_names_;
  std::vector<std::string> key_texts_;   // canonical
  std::vector<std::string> key_labels_;  // as written
  std::set<std::size_t> key_positions_;  // of the parts that are columns
  std::vector<std::size_t> shown_;       // the input's other columns, under ALL ROWS PER MATCH
  StoredColumns stored_;
  pattern::Variables row_only_;
};

}  // namespace

Relation bind_pattern(const sql::Source& source, const Relation& input, Catalog& catalog) {
  const sql::MatchRecognize& clause = *source.recognize;
  if (input.is_table) {
    throw ScriptError(source.name.span, "MATCH_RECOGNIZE reads a stream, and this is a table",
                      "declare a stream on the table's topic, and match that");
  }
  if (clause.rows == sql::RowsPerMatch::one_or_timeout && !clause.within) {
    throw ScriptError(clause.rows_span, "SHOW TIMEOUT MATCHES needs WITHIN",
                      "say when time is up: PATTERN (...) WITHIN 5 MINUTES");
  }
  catalog.count_columns(input.columns.size() * input.branches.size(), clause.span);
  Relation matches = PatternBinder(source, input, catalog).bind();
  matches.name = "MATCH_RECOGNIZE";
  return matches;
}

}  // namespace weir::plan
