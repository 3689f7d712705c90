#include "formats/field_index.hpp"

#include <bit>

namespace weir::formats {

FieldIndex::FieldIndex(std::span<const Field> fields, const std::vector<bool>& skipped)
    : buckets_(std::bit_ceil((fields.size() + 2) * 8)) {
  for (std::size_t position = 0; position < fields.size(); ++position) {
    if (!skipped.empty() && skipped[position]) continue;
    const Field& field = fields[position];
    const bool exact_only = !field.spelling.empty();
    const std::string& name = exact_only ? field.spelling : field.name;
    buckets_[hash(name) & (buckets_.size() - 1)].push_back(
        {.name = name, .position = position, .exact_only = exact_only});
  }
}

}  // namespace weir::formats
