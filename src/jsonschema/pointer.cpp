#include "jsonschema/pointer.hpp"

#include "base/text.hpp"
#include "json/writer.hpp"

namespace weir::jsonschema {
namespace {

constexpr std::size_t shown_at_each_end = 100;

bool ends_after(json::Value value, json::Value target) {
  return target.node() < value.node() + value.node()->extent;
}

/// The child that holds the target, whose step is added to `pointer`.
json::Value step_towards(json::Value parent, json::Value target, std::string& pointer) {
  if (parent.is(json::Kind::object)) {
    json::MemberIterator member = parent.members().begin();
    while (!ends_after((*member).value, target)) ++member;
    json::append_pointer_step(pointer, (*member).name);
    return (*member).value;
  }
  json::ElementIterator element = parent.elements().begin();
  std::size_t index = 0;
  for (; !ends_after(*element, target); ++element) ++index;
  json::append_pointer_step(pointer, std::to_string(index));
  return *element;
}

}  // namespace

std::string pointer_to(json::Value root, json::Value target) {
  std::string pointer;
  while (root.node() < target.node()) root = step_towards(root, target, pointer);
  return pointer;
}

std::string show_pointer(std::string_view pointer) {
  if (pointer.size() <= 2 * shown_at_each_end) return printable(pointer);
  const std::size_t tail = std::min(pointer.find('/', pointer.size() - shown_at_each_end), pointer.size());
  return printable(pointer.substr(0, tail), shown_at_each_end) + printable(pointer.substr(tail));
}

}  // namespace weir::jsonschema
