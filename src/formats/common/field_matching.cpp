#include "formats/common/field_matching.hpp"

#include <map>

#include "base/text.hpp"

namespace weir::formats {

std::vector<std::optional<std::size_t>> match_fields(std::span<const Field> fields,
                                                     std::span<const std::string> names) {
  using Positions = std::map<std::string, std::size_t>;
  Positions exact;
  Positions upper_case;
  for (std::size_t i = 0; i < names.size(); ++i) {
    exact.emplace(names[i], i);
    upper_case.emplace(to_upper(names[i]), i);
  }
  const auto look_up = [](const Positions& positions, const std::string& name) {
    const auto found = positions.find(name);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  };

  std::vector<std::optional<std::size_t>> matches;
  matches.reserve(fields.size());
  for (const Field& field : fields) {
    const std::optional<std::size_t> match = look_up(exact, field.written_name());
    matches.push_back(match ? match : look_up(upper_case, field.name));
  }
  return matches;
}

}  // namespace weir::formats
