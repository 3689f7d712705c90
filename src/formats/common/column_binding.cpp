#include "formats/common/column_binding.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::formats {

void InferenceBudget::spend(std::size_t depth) {
  constexpr const char* hint = "declare the columns that you need";
  if (++parts_ > max_expansion) {
    throw UsageError("the schema's SQL type has more parts than the limit of " + with_commas(max_expansion),
                     hint);
  }
  if (depth > limits::binary_depth) {
    throw UsageError(fmt::format("the schema's SQL type is nested deeper than the limit of {} levels",
                                 limits::binary_depth),
                     hint);
  }
}

std::string child_path(const std::string& path, const std::string& name) {
  return path.empty() ? name : fmt::format("{}->{}", path, name);
}

void refuse_column(const Type& type, const std::string& path, std::string_view target) {
  throw Unfit(fmt::format("{} is {}, which cannot be written as the schema's {}",
                          path.empty() ? "the value" : "column " + quote(path),
                          printable(type.to_string(), 100), target));
}

Matches find_sources(const Type& structure, const Matches& matches, std::span<const std::string> names,
                     const std::string& path, std::string_view target) {
  const auto column = [&](std::size_t i) { return quote(child_path(path, structure.fields()[i].name)); };
  Matches sources(names.size());
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i]) {
      throw Unfit(fmt::format("column {} has no place in the schema's {}", column(i), target),
                  suggest(structure.fields()[i].name, names));
    }
    if (const std::optional<std::size_t> other = std::exchange(sources[*matches[i]], i)) {
      throw Unfit(fmt::format("columns {} and {} stand for the same field of the schema's {}", column(*other),
                              column(i), target));
    }
  }
  return sources;
}

}  // namespace weir::formats
