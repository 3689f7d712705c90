#include "pattern/conditions.hpp"

#include <algorithm>

namespace weir::pattern {
namespace {

/// Registers at the end that hold nothing are left out.
std::string_view next_register(packed::Reader& memory) { return memory.rest().empty() ? "" : memory.text(); }

std::string_view register_in(std::string_view memory, std::size_t number) {
  packed::Reader reader(memory);
  for (; number > 0; --number) next_register(reader);
  return next_register(reader);
}

}  // namespace

Conditions::Conditions(const Program& program)
    : program_(program), reader_(program.definition), answers_(program.conditions.size()) {}

void Conditions::begin_row(const Rows& rows, std::int64_t row, std::int64_t match_number) {
  row_ = row;
  ++round_;
  failure_.reset();
  reader_.begin(rows, Value::of_integer(match_number), arena_, failure_);
}

bool Conditions::passes(const Position& position, std::string_view memory) {
  if (position.kind == Position::Kind::variable) return fits(position.label.variable, memory);
  return position.kind != Position::Kind::end &&
         std::ranges::none_of(position.shunned, [&](Variable variable) { return fits(variable, memory); });
}

bool Conditions::fits(Variable variable, std::string_view memory) {
  if (program_.conditions[variable].reads_memory) return evaluate(variable, memory);
  Answer& answer = answers_[variable];
  if (answer.round != round_) answer = {.round = round_, .fits = evaluate(variable, memory)};
  return answer.fits;
}

bool Conditions::evaluate(Variable variable, std::string_view memory) {
  const Definition::Condition& defined = program_.definition.variables[variable];
  if (!defined.column && !defined.formula) return true;
  arena_.reset();
  Value holds;
  if (defined.column) {
    holds = reader_.column(row_, *defined.column);
  } else {
    const Formula& formula = *defined.formula;
    const Mark in_hand{.row = row_, .label = {.role = Label::Role::shown, .variable = variable}};
    terms_.resize(formula.terms.size());
    for (std::size_t i = 0; i < terms_.size(); ++i)
      terms_[i] =
          read(formula, formula.terms[i], program_.conditions[variable].registers[i], in_hand, memory);
    holds = reader_.evaluate(formula, terms_);
  }
  return !holds.is_null() && holds.as_boolean();
}

Value Conditions::read(const Formula& formula, const Term& term, std::optional<std::size_t> number,
                       Mark in_hand, std::string_view memory) {
  if (term.kind == Term::Kind::match_number) return reader_.match_number();
  if (!number) return reader_.navigate(formula, term, row_, in_hand.label);

  const Register& kept = program_.registers[*number];
  std::string_view bytes = register_in(memory, *number);
  if (kept.takes(in_hand.label)) bytes = with_row(kept, bytes, in_hand);
  if (term.kind == Term::Kind::aggregate) return reader_.result(formula, term, arena_.copy(bytes));
  if (term.kind == Term::Kind::count) return Value::of_integer(Register::count(bytes));
  const std::optional<Mark> found = kept.find(bytes);
  if (kept.takes_gaps) return reader_.navigate(formula, term, row_, found.value_or(Mark()).label);
  return found ? reader_.navigate(formula, term, found->row, found->label) : Value();
}

std::string_view Conditions::with_row(const Register& kept, std::string_view bytes, Mark mark) {
  register_.clear();
  if (kept.term != nullptr) {
    reader_.add(*kept.formula, *kept.term, bytes, mark, register_);
  } else {
    kept.add(bytes, mark, register_);
  }
  return register_.view();
}

std::string_view Conditions::remember(PositionId id, std::string_view memory) {
  if (program_.registers.empty()) return {};
  const Mark mark{.row = row_, .label = program_.automaton.positions[id].label};
  arena_.reset();
  memory_.clear();
  std::size_t used = 0;
  packed::Reader reader(memory);
  for (std::size_t number = 0; number < program_.registers.size(); ++number) {
    const Register& kept = program_.registers[number];
    std::string_view bytes = next_register(reader);
    if (!program_.remembered[id][number]) {
      bytes = {};
    } else if (kept.takes(mark.label)) {
      bytes = with_row(kept, bytes, mark);
    }
    packed::put_text(memory_, bytes);
    if (!bytes.empty()) used = memory_.view().size();
  }
  return memory_.view().substr(0, used);
}

}  // namespace weir::pattern
