#include "pattern/terms.hpp"

#include <utility>

namespace weir::pattern {

TermReader::TermReader(const Definition& definition)
    : definition_(definition), columns_(definition.columns.size() + 2) {}

Value TermReader::column(std::int64_t row, std::size_t index) const {
  packed::Reader reader = rows_->read(row);
  for (std::size_t earlier = 0; earlier < index; ++earlier) reader.skip(definition_.columns[earlier].type);
  return reader.value(definition_.columns[index].type, *arena_);
}

Value TermReader::collect(std::span<const std::int64_t> rows, std::size_t index) const {
  const std::span<Value> items = arena_->array<Value>(rows.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = column(rows[i], index);
  return Value::of_items(items);
}

Value TermReader::navigate(const Formula& formula, const Term& term, std::int64_t row, Label label) {
  const std::int64_t target = row + term.shift;
  if (target < rows_->first() || target >= rows_->end()) return {};
  // Otherwise a quiet key would have to wait for such a row for ever.
  if (term.shift > 0 && definition_.within && rows_->time(target) - rows_->time(row) >= *definition_.within)
    return {};
  if (term.column) return column(target, *term.column);
  read_arguments(formula, term, {.row = target, .label = label});
  return arguments_.front();
}

void TermReader::read_arguments(const Formula& formula, const Term& term, Mark mark) {
  arguments_.clear();
  if (term.column && term.arguments.size() == 1) {
    arguments_.push_back(column(mark.row, *term.column));
    return;
  }
  const std::size_t count = definition_.columns.size();
  rows_->read(mark.row).values(definition_.columns, std::span(columns_).first(count), *arena_);
  columns_[count] =
      mark.label.is_mapped() ? Value::of_text(definition_.variables[mark.label.variable].name) : Value();
  const Row row{.columns = columns_, .timestamp = rows_->time(mark.row)};
  for (const expr::ExpressionPtr& argument : term.arguments) {
    expr::Frame frame{.row = &row, .arena = *arena_};
    arguments_.push_back(checked(argument->evaluate(frame), formula, frame));
  }
}

void TermReader::add(const Formula& formula, const Term& term, std::string_view state, Mark mark, Buffer& out,
                     std::int64_t sequence) {
  read_arguments(formula, term, mark);
  const std::size_t before = out.view().size();
  expr::Frame frame{.arena = *arena_};
  term.aggregate->add(state, {.arguments = arguments_, .sequence = sequence}, out, frame);
  fall_back(formula, frame, state, before, out);
}

void TermReader::merge(const Formula& formula, const Term& term, std::string_view earlier,
                       std::string_view later, Buffer& out) {
  const std::size_t before = out.view().size();
  expr::Frame frame{.arena = *arena_};
  term.aggregate->merge(earlier, later, out, frame);
  fall_back(formula, frame, earlier, before, out);
}

void TermReader::fall_back(const Formula& formula, expr::Frame& frame, std::string_view state,
                           std::size_t before, Buffer& out) {
  if (!frame.failure) return;
  checked({}, formula, frame);
  out.end_at(out.room(0) - (out.view().size() - before));
  out += state;
}

Value TermReader::result(const Formula& formula, const Term& term, std::string_view state) {
  if (state.empty() && term.is_null_if_empty) return {};
  expr::Frame frame{.arena = *arena_};
  return checked(term.aggregate->result(state, frame), formula, frame);
}

Value TermReader::evaluate(const Formula& formula, std::span<const Value> terms) {
  const Row row{.columns = terms};
  expr::Frame frame{.row = &row, .arena = *arena_};
  return checked(formula.value.code->evaluate(frame), formula, frame);
}

Value TermReader::checked(Value value, const Formula& formula, expr::Frame& frame) {
  if (!frame.failure && !frame.tolerated) [[likely]]
    return value;
  if (!*failure_ || (frame.rejected && !(*failure_)->is_rejection)) {
    *failure_ = Failure{.expression = &formula.value,
                        .message = frame.failure ? *frame.failure : *frame.tolerated,
                        .is_rejection = frame.rejected};
  }
  return frame.failure ? Value() : value;
}

}  // namespace weir::pattern
