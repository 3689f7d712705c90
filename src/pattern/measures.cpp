#include "pattern/measures.hpp"

#include <algorithm>
#include <utility>

namespace weir::pattern {
namespace {

constexpr std::size_t part_bytes = 1024;

}  // namespace

Measures::Measures(const Definition& definition) : definition_(definition), reader_(definition) {
  for (const Formula& measure : definition.measures) {
    for (const Term& term : measure.terms) {
      tallies_.push_back(
          {.formula = &measure, .term = &term, .is_running = definition.gives_all_rows() && !term.is_final});
    }
  }
  values_.resize(tallies_.size());
}

void Measures::begin(const Rows& rows, const Result& result) {
  rows_ = &rows;
  result_ = &result;
  number_ = result.kind == Result::Kind::timeout ? Value() : Value::of_integer(result.number);
  next_ = result.path.start;
  for (Tally& tally : tallies_) {
    tally.state.clear();
    tally.failure.reset();
    tally.rows.clear();
    if (!tally.is_running) settle(tally);
  }
}

void Measures::settle(Tally& tally) {
  const Term& term = *tally.term;
  const Path& path = result_->path;
  if (term.kind == Term::Kind::count) tally.found = path.count(term.of);
  if (term.kind == Term::Kind::first || term.kind == Term::Kind::last)
    tally.found = path.find(term.kind, term.of, term.skip);
  if (term.kind != Term::Kind::aggregate && term.kind != Term::Kind::all) return;
  for (const Path::Run& run : path.runs) {
    if (!run.label.is_in(term.of)) continue;
    for (std::int64_t row = run.from; row < run.to; ++row) {
      add(tally, {.row = row, .label = run.label});
      // Each row copies the state, so a large one is put together from parts. A full HISTOGRAM cannot be.
      if (tally.state.size() < part_bytes || term.aggregate->type().is(TypeKind::map)) continue;
      while (!parts_.empty() && parts_.back().size() <= 2 * tally.state.size()) merge_last_part(tally);
      parts_.push_back(std::exchange(tally.state, {}));
    }
  }
  while (!parts_.empty()) merge_last_part(tally);
}

void Measures::merge_last_part(Tally& tally) {
  scratch_.reset();
  state_.clear();
  reader_.merge(*tally.formula, *tally.term, parts_.back(), tally.state, state_);
  tally.state = state_.view();
  parts_.pop_back();
}

void Measures::add(Tally& tally, Mark mark) {
  if (tally.term->kind != Term::Kind::aggregate) {
    tally.rows.push_back(mark.row);
    return;
  }
  scratch_.reset();
  state_.clear();
  reader_.begin(*rows_, number_, scratch_, tally.failure);
  reader_.add(*tally.formula, *tally.term, tally.state, mark, state_, mark.row + 1);
  tally.state = state_.view();
}

std::optional<std::int64_t> Measures::next_row() {
  const Path& path = result_->path;
  if (!definition_.gives_all_rows() || path.runs.empty()) {
    const bool is_omitted =
        definition_.rows == sql::RowsPerMatch::all_but_empty && result_->kind == Result::Kind::match;
    if (is_omitted || next_++ != path.start) return std::nullopt;
    return path.last_row();
  }
  while (next_ < path.end()) {
    const Mark mark{.row = next_, .label = path.label_at(next_)};
    ++next_;
    for (Tally& tally : tallies_) {
      if (tally.is_running && mark.label.is_in(tally.term->of)) add(tally, mark);
    }
    if (mark.label.role == Label::Role::shown) return mark.row;
  }
  return std::nullopt;
}

std::optional<Failure> Measures::compute(std::span<Value> out, Arena& arena) {
  std::optional<Failure> failure;
  reader_.begin(*rows_, number_, arena, failure);
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    if (tallies_[i].failure && !failure) failure = tallies_[i].failure;
    values_[i] = read(tallies_[i]);
  }
  std::span<const Value> terms = values_;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Formula& measure = definition_.measures[i];
    out[i] = reader_.evaluate(measure, terms.first(measure.terms.size()));
    terms = terms.subspan(measure.terms.size());
  }
  return failure;
}

Value Measures::read(const Tally& tally) {
  const Term& term = *tally.term;
  switch (term.kind) {
    case Term::Kind::match_number: return number_;
    case Term::Kind::timed_out: return Value::of_boolean(result_->kind == Result::Kind::timeout);
    case Term::Kind::aggregate: return reader_.result(*tally.formula, term, tally.state);
    case Term::Kind::all: return reader_.collect(tally.rows, *term.column);
    case Term::Kind::count:
      return Value::of_integer(tally.is_running ? std::ssize(tally.rows) : *tally.found);
    case Term::Kind::first:
    case Term::Kind::last: break;
  }
  const std::optional<std::int64_t> row = tally.is_running ? find_running(tally) : tally.found;
  if (!row) return {};
  const Label label = term.reads_classifier ? result_->path.label_at(*row + term.shift) : Label();
  return reader_.navigate(*tally.formula, term, *row, label);
}

std::optional<std::int64_t> Measures::find_running(const Tally& tally) {
  const Term& term = *tally.term;
  const std::int64_t count = std::ssize(tally.rows);
  if (term.skip >= count) return std::nullopt;
  return tally.rows[term.kind == Term::Kind::first ? term.skip : count - 1 - term.skip];
}

}  // namespace weir::pattern
