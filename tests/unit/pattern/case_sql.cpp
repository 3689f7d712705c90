#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "pattern/case.hpp"

namespace weir::pattern_test {
namespace {

std::string sql_of(const Pattern& pattern);
std::string sql_of(const Condition& condition);

template <class Part>
std::string joined(const std::vector<Part>& parts, std::string_view between) {
  std::string text;
  for (const Part& part : parts) text.append(text.empty() ? "" : between).append(sql_of(part));
  return text;
}

std::string quantifier_of(const Pattern& loop) {
  if (!loop.most && loop.least < 2) return loop.least == 0 ? "*" : "+";
  if (!loop.most) return fmt::format("{{{},}}", loop.least);
  if (loop.least == 0) return *loop.most == 1 ? "?" : fmt::format("{{,{}}}", *loop.most);
  if (loop.least == *loop.most && !loop.is_reluctant) return fmt::format("{{{}}}", loop.least);
  return fmt::format("{{{},{}}}", loop.least, *loop.most);
}

std::string absent_sql(const Pattern& pattern) {
  if (pattern.is_choice) return fmt::format("NOT FOLLOWED BY ({}) ", fmt::join(pattern.absent, " | "));
  std::string text;
  for (const char variable : pattern.absent) text += fmt::format("NOT FOLLOWED BY {} ", variable);
  return text;
}

std::string sql_of(const Pattern& pattern) {
  using enum Pattern::Kind;
  switch (pattern.kind) {
    case variable: return {pattern.variable};
    case start: return "^";
    case end: return "$";
    case sequence: return "(" + joined(pattern.parts, " ") + ")";
    case alternation: return "(" + joined(pattern.parts, " | ") + ")";
    case permutation: return "PERMUTE(" + joined(pattern.parts, ", ") + ")";
    case exclusion: return "{- " + sql_of(pattern.parts[0]) + " -}";
    case followed_by: return absent_sql(pattern) + "FOLLOWED BY " + sql_of(pattern.parts[0]);
    case absence: return absent_sql(pattern);
    case repetition: break;
  }
  const std::string body = sql_of(pattern.parts[0]);
  return (pattern.parts[0].kind == repetition ? "(" + body + ")" : body) + quantifier_of(pattern) +
         (pattern.is_reluctant ? "?" : "");
}

std::string argument_of(const Term& term) {
  constexpr std::array names = {"id", "x", "y"};
  const std::string of = term.of == 0 ? "" : std::string{term.of};
  const std::string prefix = term.of == 0 ? "" : of + ".";
  if (term.kind == Term::Kind::rows) return prefix + "*";
  if (term.column == Term::Column::classifier) return "CLASSIFIER(" + of + ")";
  return prefix + names[std::to_underlying(term.column)];
}

std::string sql_of(const Term& term) {
  if (term.kind == Term::Kind::match_number) return "MATCH_NUMBER()";
  if (term.kind == Term::Kind::timed_out) return "TIMED_OUT()";
  constexpr std::array functions = {"FIRST", "LAST", "COUNT", "COUNT", "SUM", "MAX", "COLLECT_LIST"};
  std::string text = argument_of(term);
  if (term.skip > 0) text += fmt::format(", {}", term.skip);
  if (term.kind != Term::Kind::last || term.skip > 0 || term.is_final || term.is_spelled_out) {
    const std::string_view running = term.is_spelled_out ? "RUNNING " : "";
    text = fmt::format("{}{}({})", term.is_final ? "FINAL " : running,
                       functions[std::to_underlying(term.kind)], text);
  }
  if (term.shift == 0) return text;
  if (std::abs(term.shift) > 1 || term.is_spelled_out) text += fmt::format(", {}", std::abs(term.shift));
  return fmt::format("{}({})", term.shift < 0 ? "PREV" : "NEXT", text);
}

std::string right_side_of(const Condition& condition) {
  if (condition.right) {
    return sql_of(*condition.right) +
           (condition.constant == 0 ? "" : fmt::format(" + {}", condition.constant));
  }
  if (condition.left.column != Term::Column::classifier) return std::to_string(condition.constant);
  return fmt::format("'{}'", static_cast<char>(condition.constant));
}

std::string sql_of(const Condition& condition) {
  using enum Condition::Kind;
  if (condition.kind == negation) return "(NOT (" + sql_of(condition.parts[0]) + "))";
  if (condition.kind == both) return "(" + joined(condition.parts, " AND ") + ")";
  if (condition.kind == either) return "(" + joined(condition.parts, " OR ") + ")";
  if (condition.kind == is_null) return sql_of(condition.left) + " IS NULL";
  constexpr std::array signs = {"=", "<>", "<", ">="};
  return fmt::format("{} {} {}", sql_of(condition.left), signs[std::to_underlying(condition.kind)],
                     right_side_of(condition));
}

std::string skip_sql(const Case& test) {
  if (test.skip == Skip::past_last_row) return "PAST LAST ROW";
  if (test.skip == Skip::to_next_row) return "TO NEXT ROW";
  if (test.skip == Skip::to_first) return fmt::format("TO FIRST {}", test.skip_target);
  return fmt::format("TO {}{}", test.seed % 2 == 0 ? "LAST " : "", test.skip_target);
}

}  // namespace

std::string json_of(Number number) { return number ? std::to_string(*number) : "null"; }

std::string pattern_sql(const Case& test) {
  const bool has_brackets =
      test.pattern.kind == Pattern::Kind::sequence || test.pattern.kind == Pattern::Kind::alternation;
  return has_brackets ? sql_of(test.pattern) : "(" + sql_of(test.pattern) + ")";
}

std::string measures_sql(const Case& test) {
  std::string text;
  for (std::size_t i = 0; i < test.measures.size(); ++i)
    text += fmt::format("{}{} AS m{}", i == 0 ? "" : ", ", sql_of(test.measures[i]), i);
  return text;
}

std::string definitions_sql(const Case& test) {
  std::string text;
  for (const Definition& definition : test.definitions)
    text += fmt::format("{}{} AS {}", text.empty() ? "" : ", ", definition.variable,
                        sql_of(definition.condition));
  return text;
}

std::string select_sql(const Case& test) {
  constexpr std::array rows = {
      "ONE ROW PER MATCH", "ONE ROW PER MATCH SHOW TIMEOUT MATCHES", "ALL ROWS PER MATCH SHOW EMPTY MATCHES",
      "ALL ROWS PER MATCH OMIT EMPTY MATCHES", "ALL ROWS PER MATCH WITH UNMATCHED ROWS"};
  std::string columns = "*";
  if (!test.is_partitioned && test.gives_all_rows()) {
    columns = "id, x, y";
    for (std::size_t i = test.measures.size(); i-- > 0;) columns.insert(0, fmt::format("m{}, ", i));
  }
  std::string text = fmt::format(
      "SELECT {} FROM s MATCH_RECOGNIZE ({}ORDER BY ROWTIME\n  MEASURES {}\n  {} AFTER MATCH SKIP {}\n  "
      "PATTERN {}",
      columns, test.is_partitioned ? "PARTITION BY k " : "", measures_sql(test),
      rows[std::to_underlying(test.rows)], skip_sql(test), pattern_sql(test));
  if (test.within) text += fmt::format(" WITHIN {} MILLISECONDS", *test.within);
  if (!test.subset.empty())
    text += fmt::format(" SUBSET {} = ({})", subset_name, fmt::join(test.subset, ", "));
  if (!test.definitions.empty()) text += "\n  DEFINE " + definitions_sql(test);
  return text + ")";
}

}  // namespace weir::pattern_test
