#include "jsonschema/shape.hpp"

#include <algorithm>
#include <optional>

#include "jsonschema/limits.hpp"
#include "jsonschema/program.hpp"

namespace weir::jsonschema {
namespace {

using Rules = std::vector<const Rule*>;

Shape::Kind kind_of(Types set) {
  switch (set & ~types::null) {
    case types::boolean: return Shape::Kind::boolean;
    case types::plain_integer:
    case types::integer: return Shape::Kind::integer;
    case types::number: return Shape::Kind::number;
    case types::string: return Shape::Kind::string;
    case types::array: return Shape::Kind::array;
    case types::object: return Shape::Kind::object;
    default: return Shape::Kind::any;
  }
}

class ShapeReader {
 public:
  explicit ShapeReader(const Program& program) : possible_(program.rules.size()) {}

  /// The shape of a place where all of `rules` apply.
  Shape read(const Rules& rules, std::size_t depth) {
    const Rules parts = parts_of(rules);
    Types set = types::all;
    bool names_fields = false;
    for (const Rule* part : parts) {
      if (encloses(*part)) return {};
      set &= possible(*part, 0);
      names_fields = names_fields || (part->object && part->object->names.count() > 0);
    }
    Shape shape{.kind = set == types::all && names_fields ? Shape::Kind::object : kind_of(set)};
    if (shape.kind != Shape::Kind::object && shape.kind != Shape::Kind::array) return shape;
    if (depth == limits::shape_depth || places_ >= limits::shape_places) return {};
    if (shape.kind == Shape::Kind::object) read_properties(parts, depth, shape);
    if (shape.properties.empty()) read_element(parts, depth, shape);
    return shape;
  }

 private:
  /// What applies to one child, and the groups of keywords that say so.
  struct Child {
    Rules rules;
    std::vector<const void*> owners;
  };

  /// The types of the values that a rule may accept.
  Types possible(const Rule& rule, std::size_t depth) {
    if (const std::optional<Types> known = possible_[rule.index]) return *known;
    Types set = rule.types;
    for (const auto& values : rule.value_sets) set &= values->types;
    if (rule.logic && depth < limits::shape_parts) {
      for (const Rule* part : rule.logic->all_of) set &= possible(*part, depth + 1);
      for (const Rules* branches : {&rule.logic->any_of, &rule.logic->one_of}) {
        Types either = branches->empty() ? types::all : 0;
        for (const Rule* branch : *branches) either |= possible(*branch, depth + 1);
        set &= either;
      }
    }
    possible_[rule.index] = set;
    return set;
  }

  /// The rules, and all that they apply to every value that is not null.
  Rules parts_of(const Rules& rules) {
    Rules parts;
    for (const Rule* rule : rules) add_part(rule, parts);
    return parts;
  }

  void add_part(const Rule* rule, Rules& parts) {
    if (parts.size() == limits::shape_parts || std::ranges::contains(parts, rule)) return;
    parts.push_back(rule);
    if (!rule->logic) return;
    for (const Rule* part : rule->logic->all_of) add_part(part, parts);
    if (rule->logic->dynamic_ref) add_part(rule->logic->dynamic_ref->rule, parts);
    for (Rules branches : {rule->logic->any_of, rule->logic->one_of}) {
      std::erase_if(branches, [&](const Rule* branch) { return (possible(*branch, 0) & ~types::null) == 0; });
      if (branches.size() == 1) add_part(branches.front(), parts);
    }
  }

  [[nodiscard]] bool encloses(const Rule& rule) const {
    return std::ranges::any_of(enclosing_, [&](const void* owner) {
      return owner == rule.object.get() || owner == rule.array.get();
    });
  }

  Shape read_child(const Child& child, std::size_t depth) {
    enclosing_.insert(enclosing_.end(), child.owners.begin(), child.owners.end());
    Shape shape = read(child.rules, depth + 1);
    enclosing_.resize(enclosing_.size() - child.owners.size());
    return shape;
  }

  void read_properties(const Rules& parts, std::size_t depth, Shape& shape) {
    NameTable names;
    std::vector<Child> children;
    for (const Rule* part : parts) {
      const ObjectRules* object = part->object.get();
      for (std::uint32_t number = 1; object != nullptr && number < object->fields.size(); ++number) {
        if (object->fields[number].rule == nullptr) break;
        const std::uint32_t merged = names.add(object->names.name(number));
        children.resize(names.count());
        children[merged - 1].rules.push_back(object->fields[number].rule);
        children[merged - 1].owners.push_back(object);
      }
    }
    for (const Rule* part : parts) {
      if (!part->object) continue;
      for (const std::uint32_t number : part->object->required) names.add(part->object->names.name(number));
    }
    children.resize(names.count());
    places_ += children.size();
    for (std::uint32_t number = 1; number <= names.count(); ++number) {
      shape.properties.push_back(read_child(children[number - 1], depth));
      shape.properties.back().name = names.name(number);
    }
  }

  /// The one rule for all that a container holds, or null.
  static const Rule* element_rule(const Rule& part, Shape::Kind kind) {
    if (kind == Shape::Kind::array)
      return part.array && part.array->prefix.empty() ? part.array->rest : nullptr;
    if (!part.object) return nullptr;
    const auto& patterns = part.object->patterns;
    const Rule* additional = part.object->additional;
    if (patterns.empty()) return additional;
    return patterns.size() == 1 && additional != nullptr && additional->types == 0 ? patterns.front().second
                                                                                   : nullptr;
  }

  void read_element(const Rules& parts, std::size_t depth, Shape& shape) {
    Child child;
    for (const Rule* part : parts) {
      const Rule* rule = element_rule(*part, shape.kind);
      if (rule == nullptr) continue;
      child.rules.push_back(rule);
      if (shape.kind == Shape::Kind::array) {
        child.owners.push_back(part->array.get());
      } else {
        child.owners.push_back(part->object.get());
      }
    }
    if (child.rules.empty()) return;
    ++places_;
    shape.element.push_back(read_child(child, depth));
  }

  std::vector<std::optional<Types>> possible_;  // by rule
  std::vector<const void*> enclosing_;          // the owners of the places that lead here
  std::size_t places_ = 0;
};

}  // namespace

Shape shape_of(const Program& program) { return ShapeReader(program).read({&program.root()}, 0); }

}  // namespace weir::jsonschema
