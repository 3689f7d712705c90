#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "json/value.hpp"
#include "jsonschema/document.hpp"
#include "jsonschema/formats.hpp"
#include "jsonschema/keywords.hpp"
#include "jsonschema/name_table.hpp"
#include "jsonschema/number.hpp"
#include "jsonschema/pattern.hpp"
#include "jsonschema/shape.hpp"
#include "jsonschema/types.hpp"

/// A compiled schema: a graph of rules, one for each subschema, with the differences between drafts
/// worked out. A rule holds its keywords in groups, by the kind of value that they apply to.
namespace weir::jsonschema {

struct Rule;

struct CountRange {
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();
  std::size_t least = 0;
  std::size_t most = unbounded;

  [[nodiscard]] bool includes(std::size_t count) const { return least <= count && count <= most; }
};

/// "const" or "enum".
struct ValueSet {
  Keyword keyword = Keyword::none;
  std::vector<json::Value> values;
  Types types = 0;
  NameTable strings;
  NameTable others;  ///< In canonical form.
  std::deque<std::string> canonical_forms;
};

struct NumberRules {
  struct Bound {
    Keyword keyword;
    Number limit;
    bool is_lower;
    bool is_exclusive;
  };
  std::vector<Bound> bounds;
  std::optional<Number> divisor;
};

struct StringRules {
  CountRange length;
  const Pattern* pattern = nullptr;
  const Format* format = nullptr;
};

struct ArrayRules {
  CountRange size;
  std::vector<const Rule*> prefix;
  const Rule* rest = nullptr;
  const Rule* contains = nullptr;
  CountRange matches{.least = 1};
  bool contains_evaluates = false;  ///< Whether "unevaluatedItems" passes over its matches.
  bool unique = false;
};

struct ObjectRules {
  struct Field {
    const Rule* rule = nullptr;      ///< From "properties".
    Types settled = 0;               ///< A member of one of these types needs no further look.
    bool only_nests = false;         ///< An object here needs nothing but the ObjectRules of `rule`.
    std::uint64_t required_bit = 0;  ///< Set for the first 64 required names.
  };
  /// When the field `trigger` is present, so must `names` be, and the object must match `rule`.
  struct Dependency {
    Keyword keyword;
    std::uint32_t trigger;
    std::vector<std::uint32_t> names;
    const Rule* rule = nullptr;
  };

  /// Every name that a keyword mentions, those of "properties" first. The rest refer to them by number.
  NameTable names;
  std::vector<Field> fields;  ///< By number. The first stands for every other name.
  std::uint64_t required_bits = 0;
  /// Whether anything is left to check after one pass over the members.
  bool needs_second_pass = false;

  std::vector<std::uint32_t> required;
  std::vector<std::pair<const Pattern*, const Rule*>> patterns;
  const Rule* additional = nullptr;
  const Rule* name_rule = nullptr;
  std::vector<Dependency> dependencies;
  CountRange size;
};

/// A dynamic anchor, by the number of its name, and the rule that it stands for.
struct Binding {
  std::uint32_t anchor;
  const Rule* rule;
};

/// The keywords that apply other rules to the same value, and those that depend on what they did.
struct LogicRules {
  /// What entering this rule's resource binds, unless an outer resource has bound it.
  const std::vector<Binding>* bindings = nullptr;
  /// The anchor to follow, and the rule to use while that is unbound.
  std::optional<Binding> dynamic_ref;
  std::vector<const Rule*> all_of;  ///< Starts with the targets of static references.
  std::vector<const Rule*> any_of;
  std::vector<const Rule*> one_of;
  const Rule* negation = nullptr;
  const Rule* condition = nullptr;
  const Rule* then = nullptr;
  const Rule* otherwise = nullptr;
  const Rule* unevaluated_properties = nullptr;
  const Rule* unevaluated_items = nullptr;
};

/// A group is null when the subschema has none of its keywords.
struct Rule {
  /// A value of one of these types is valid with no further look, so most leaves cost one bit test.
  Types settled = 0;
  /// From "type". None at all for the schema `false`.
  Types types = types::all;
  /// The keyword that this rule is the value of, which is the one to blame if it is `false`.
  Keyword holder = Keyword::none;
  std::uint32_t index = 0;  ///< In Program::rules.

  std::vector<std::shared_ptr<const ValueSet>> value_sets;
  // Shared with the rules that do nothing but refer to this one. Checking a record copies none.
  std::shared_ptr<NumberRules> number;
  std::shared_ptr<StringRules> string;
  std::shared_ptr<ArrayRules> array;
  std::shared_ptr<ObjectRules> object;
  std::shared_ptr<LogicRules> logic;
};

/// Rules point at one another and into the documents, so a program stays where it was compiled.
struct Program {
  std::deque<Document> documents;
  std::deque<Rule> rules;  ///< The root comes first.
  std::deque<Pattern> patterns;
  std::deque<std::vector<Binding>> bindings;
  std::size_t dynamic_anchors = 0;  ///< They are numbered from 1.
  std::vector<std::string> warnings;

  [[nodiscard]] const Rule& root() const { return rules.front(); }
};

Shape shape_of(const Program& program);

}  // namespace weir::jsonschema
