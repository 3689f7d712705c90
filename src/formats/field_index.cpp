#include "formats/field_index.hpp"

#include <bit>

namespace weir::formats {

FieldIndex::FieldIndex(std::span<const Field> fields, const std::vector<bool>& skipped)
    : buckets_(std::bit_ceil((fields.size() + 2) * 8)) {
  for (std::size_t position = 0; position < fields.size(); ++position) {
    if (!skipped.empty() && skipped[position]) continue;
    const Field& field = fields[position];
    const std::string& name = field.spelling.empty() ? field.name : field.spelling;
    const bool exact_only = !field.spelling.empty() || name != to_upper(name);
    buckets_[hash(name) & (buckets_.size() - 1)].push_back(
        {.name = name, .position = position, .exact_only = exact_only});
  }
}

}  // namespace weir::formats
