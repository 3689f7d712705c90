// Patterns, on the matcher of MATCH_RECOGNIZE.

#include <algorithm>
#include <memory>
#include <utility>

#include "base/text.hpp"
#include "library/cells.hpp"
#include "library/guard.hpp"
#include "library/keyed_rows.hpp"
#include "library/operations.hpp"
#include "library/sequence.hpp"
#include "pattern/compile.hpp"

namespace weir::library {
namespace {

using pattern::Term;

/// The matcher's rows have the event, and then the answer of each condition that takes only the event.
constexpr std::size_t event_column = 0;

/// All tasks share it.
struct Search {
  detail::Sequence sequence;
  detail::Sieve sieve;
  detail::Schema event;

  [[nodiscard]] Fault fault_at(Value value, std::string_view label) const {
    return fault_of_exception(label, {.value = value, .value_schema = &event});
  }
};
using SearchPtr = std::shared_ptr<const Search>;

/// Adds the answers before the row enters any state, so that one that throws fails the record itself.
struct Sifting {
  SearchPtr search;
  std::vector<detail::Cell> answers;
  std::vector<Value> columns;

  Verdict operator()(Row row, operators::Context& context, operators::Operator& next) {
    try {
      search->sieve(cell_of(row.columns.back()), answers);
    } catch (...) {
      return search->fault_at(row.columns.back(), "a pattern's condition");
    }
    columns.assign(row.columns.begin(), row.columns.end());
    for (const detail::Cell answer : answers) columns.push_back(value_of(answer));
    row.columns = columns;
    return next.push(row, context);
  }
};

/// A condition of two events. Its columns are the one in hand, and the match's one before or NULL.
class Comparison final : public expr::Expression {
 public:
  Comparison(SearchPtr search, std::size_t step)
      : Expression(Type(TypeKind::boolean)), search_(std::move(search)), step_(step) {}

  [[nodiscard]] Value evaluate(expr::Frame& frame) const override {
    const Value event = frame.row->columns[0];
    const Value previous = frame.row->columns[1];
    if (previous.is_null()) return Value::of_boolean(true);
    try {
      return Value::of_boolean(search_->sequence.steps[step_].compare(cell_of(event), cell_of(previous)));
    } catch (...) {
      frame.rejected = true;
      return frame.fail(search_->fault_at(event, "the condition of " + step_name(step_)).message);
    }
  }

 private:
  SearchPtr search_;
  std::size_t step_;
};

pattern::Formula comparison(const SearchPtr& search, std::size_t step) {
  pattern::Formula formula;
  formula.value = {.code = std::make_unique<Comparison>(search, step), .label = step_name(step)};
  for (const std::int64_t skip : {0, 1})
    formula.terms.push_back({.of = pattern::Variables().set(), .skip = skip, .column = event_column});
  return formula;
}

void add_measure(Term term, Field field, pattern::Definition& definition, plan::Shape& output) {
  pattern::Formula& measure = definition.measures.emplace_back();
  measure.terms.push_back(std::move(term));
  measure.value = {.code = expr::make_column(0, field.type), .label = field.name};
  output.columns.push_back(std::move(field));
}

std::shared_ptr<const pattern::Program> compiled(pattern::Definition definition,
                                                 const detail::Sequence& sequence) {
  definition.rows = sequence.gives_timeouts ? sql::RowsPerMatch::one_or_timeout : sql::RowsPerMatch::one;
  definition.skip = sequence.overlaps ? sql::Skip::to_next_row : sql::Skip::past_last_row;
  if (sequence.within) definition.within = sequence.within->count();
  try {
    return pattern::compile(std::move(definition), row_pattern_of(sequence));
  } catch (const ScriptError&) {
    // check_sequence() has found all other mistakes.
    throw UsageError("with its repetitions written out, the pattern has more steps than the limit of " +
                         with_commas(limits::pattern_positions),
                     "use one_or_more(), and count the events in the match");
  }
}

Rows bind_search(const SearchPtr& search, Rows events) {
  const detail::Sequence& sequence = search->sequence;
  check_sequence(sequence);
  Rows rows = keyed_rows(std::move(events), "the pattern", /*keeps_null_values=*/false);
  plan::Shape& shape = rows.input.shape;
  const Type events_type = Type::array(shape.columns.back().type);
  plan::Shape output{.columns = {shape.keys().begin(), shape.keys().end()}, .key_count = shape.key_count};

  pattern::Definition definition;
  for (std::size_t step = 0; step < sequence.steps.size(); ++step) {
    pattern::Definition::Condition& condition = definition.variables.emplace_back();
    condition.name = step_name(step);
    if (sequence.steps[step].compare) {
      condition.formula = comparison(search, step);
    } else {
      condition.column = shape.values().size();
      shape.columns.push_back({.name = "fits " + condition.name, .type = Type(TypeKind::boolean)});
    }
    add_measure({.kind = Term::Kind::all, .of = pattern::Variables().set(step), .column = event_column},
                {.name = condition.name, .type = events_type}, definition, output);
  }
  add_measure({.kind = Term::Kind::timed_out}, {.name = "timed out", .type = Type(TypeKind::boolean)},
              definition, output);
  definition.columns.assign(shape.values().begin(), shape.values().end());
  append_action("ask the pattern's conditions",
                Sifting{.search = search, .answers = std::vector<detail::Cell>(shape.values().size() - 1)},
                rows);

  const std::string description = "match " + describe_sequence(sequence);
  operators::Recognition spec{.program = compiled(std::move(definition), sequence)};
  return {.input = plan::recognize(std::move(spec), std::move(rows.input), output,
                                   {.label = description, .identity = description}),
          .is_flat = true};
}

detail::Schema schema_of_matches(const Search& search) {
  using Kind = detail::Schema::Kind;
  detail::Schema matches{.kind = Kind::structure};
  matches.members.reserve(search.sequence.steps.size() + 1);
  for (std::size_t step = 0; step < search.sequence.steps.size(); ++step)
    matches.members.push_back({.kind = Kind::array, .name = step_name(step), .members = {search.event}});
  matches.members.push_back({.kind = Kind::boolean, .name = "timed out"});
  return matches;
}

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

Flow add_pattern(const Flow& from, Sequence sequence, Sieve sieve) {
  const library::Step& before = library::step_of(from);
  const auto search =
      std::make_shared<const library::Search>(std::move(sequence), std::move(sieve), before.value);
  library::Step step{.label = "match", .key = before.key, .value = library::schema_of_matches(*search)};
  step.bind = [search](std::vector<library::Rows> inputs, plan::Catalog& /*catalog*/) {
    return library::bind_search(search, std::move(inputs.front()));
  };
  return library::add_step({&from, 1}, std::move(step));
}

}  // namespace weir::v1::detail
