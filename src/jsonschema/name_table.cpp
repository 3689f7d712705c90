#include "jsonschema/name_table.hpp"

#include <bit>

namespace weir::jsonschema {

std::uint32_t NameTable::add(std::string_view name) {
  if (const std::uint32_t known = find(name); known != absent) return known;
  names_.push_back(name);
  if (const std::size_t wanted = std::bit_ceil(std::size_t{4} * count()); wanted > slots_.size()) {
    slots_.assign(wanted, {});
    last_slot_ = wanted - 1;
    shift_ = std::countl_zero(wanted) + 1;
    for (std::uint32_t number = 1; number < count(); ++number) place(number);
  }
  place(count());
  return count();
}

std::uint32_t NameTable::find_long(std::string_view name) const {
  std::size_t at = home_of_long(name);
  while (slots_[at].number != absent && names_[slots_[at].number] != name) at = (at + 1) & last_slot_;
  return slots_[at].number;
}

void NameTable::place(std::uint32_t number) {
  const std::string_view text = names_[number];
  const Ends ends = ends_of(text);
  std::size_t at = text.size() > sizeof(Ends) ? home_of_long(text) : home_of(ends);
  while (slots_[at].number != absent) at = (at + 1) & last_slot_;
  slots_[at] = {.ends = ends, .size = static_cast<std::uint32_t>(text.size()), .number = number};
}

}  // namespace weir::jsonschema
