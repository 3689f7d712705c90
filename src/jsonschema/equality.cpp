#include "jsonschema/equality.hpp"

#include <algorithm>

#include "jsonschema/number.hpp"

namespace weir::jsonschema {
namespace {

std::string_view text_of(const json::Node* node) { return json::Value(node).text(); }

/// Ends strings and numbers. UTF-8 never holds it.
constexpr char terminator = '\xFF';

}  // namespace

std::string_view Equality::canonical(json::Value value) {
  clear();
  append(value);
  return bytes_;
}

std::optional<std::pair<std::size_t, std::size_t>> Equality::find_duplicate(json::Value array) {
  clear();
  for (const json::Value element : array.elements()) {
    const std::size_t begin = bytes_.size();
    append(element);
    elements_.push_back({.begin = begin, .size = bytes_.size() - begin, .index = elements_.size()});
  }
  const auto bytes_of = [&](const Element& e) { return std::string_view(bytes_.data() + e.begin, e.size); };
  std::sort(elements_.begin(), elements_.end(), [&](const Element& a, const Element& b) {
    const int order = bytes_of(a).compare(bytes_of(b));
    return order != 0 ? order < 0 : a.index < b.index;
  });

  std::optional<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t i = 1; i < elements_.size(); ++i) {
    if (bytes_of(elements_[i - 1]) == bytes_of(elements_[i]) &&
        (!found || elements_[i].index < found->second)) {
      found = {elements_[i - 1].index, elements_[i].index};
    }
  }
  return found;
}

std::size_t Equality::count_distinct_names(json::Value object) {
  clear();
  push_sorted_names(object);
  std::size_t count = 0;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (i == 0 || text_of(names_[i - 1]) != text_of(names_[i])) ++count;
  }
  return count;
}

void Equality::clear() {
  bytes_.clear();
  names_.clear();
  elements_.clear();
  conflict_ = nullptr;
}

void Equality::append(json::Value value) {
  bytes_ += static_cast<char>(value.kind());
  switch (value.kind()) {
    case json::Kind::number: Number(value.text()).append_canonical(bytes_); break;
    case json::Kind::array:
      for (const json::Value element : value.elements()) append(element);
      break;
    case json::Kind::object: append_members(value); break;
    default: bytes_ += value.text();
  }
  bytes_ += terminator;
}

void Equality::append_members(json::Value object) {
  const std::size_t first = names_.size();
  push_sorted_names(object);
  std::size_t previous = 0;
  for (std::size_t i = first; i < first + object.size(); ++i) {
    const std::size_t begin = bytes_.size();
    append(json::Value(names_[i]));
    append(json::Value(names_[i] + 1));
    if (i == first || text_of(names_[i - 1]) != text_of(names_[i])) {
      previous = begin;
      continue;
    }
    if (bytes_.compare(previous, begin - previous, bytes_, begin) != 0) conflict_ = names_[i];
    bytes_.resize(begin);
  }
  names_.resize(first);
}

void Equality::push_sorted_names(json::Value object) {
  for (const json::Member member : object.members()) names_.push_back(member.key().node());
  std::sort(names_.end() - static_cast<std::ptrdiff_t>(object.size()), names_.end(),
            [](const json::Node* a, const json::Node* b) {
              const int order = text_of(a).compare(text_of(b));
              return order != 0 ? order < 0 : a > b;
            });
}

}  // namespace weir::jsonschema
