#include "formats/common/field_index.hpp"

#include <bit>

#include "base/text.hpp"

namespace weir::formats {

FieldIndex::FieldIndex(std::span<const Field> fields, const std::vector<bool>& skipped)
    : buckets_(std::bit_ceil((fields.size() + 2) * 8)), shift_(std::countl_zero(buckets_.size() - 1)) {
  for (std::size_t position = 0; position < fields.size(); ++position) {
    if (!skipped.empty() && skipped[position]) continue;
    const Field& field = fields[position];
    const std::string& name = field.spelling.empty() ? field.name : field.spelling;
    const bool exact_only = !field.spelling.empty() || name != to_upper(name);
    std::string leeway = name;
    for (char& c : leeway) c = static_cast<char>(exact_only ? 0 : c ^ to_lower(c));

    initials_ |= initial_bit(name);
    const Entry*& bucket = buckets_[bucket_of(Ends(name))];
    entries_.push_back(std::make_unique<Entry>(name, Ends(name), Ends(leeway), exact_only, position, bucket));
    bucket = entries_.back().get();
  }
}

FieldIndex::Match FieldIndex::Entry::match_in_full(std::string_view other) const {
  if (other == name) return Match::exact;
  return !exact_only && equals_ignoring_case(other, name) ? Match::upper_case : Match::none;
}

}  // namespace weir::formats
