#include "pattern/path.hpp"

#include <algorithm>

namespace weir::pattern {

std::optional<std::int64_t> Path::find(Term::Kind kind, const Variables& of, std::int64_t skip) const {
  const bool is_forward = kind == Term::Kind::first;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[is_forward ? i : runs.size() - 1 - i];
    if (!run.label.is_in(of)) continue;
    if (skip < run.to - run.from) return is_forward ? run.from + skip : run.to - 1 - skip;
    skip -= run.to - run.from;
  }
  return std::nullopt;
}

std::int64_t Path::count(const Variables& of) const {
  std::int64_t rows = 0;
  for (const Run& run : runs) rows += run.label.is_in(of) ? run.to - run.from : 0;
  return rows;
}

Label Path::label_at(std::int64_t row) const {
  if (row < start || row >= end()) return {};
  return std::ranges::upper_bound(runs, row, {}, &Run::to)->label;
}

}  // namespace weir::pattern
