#include "jsonschema/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "jsonschema/equality.hpp"
#include "jsonschema/linker.hpp"
#include "jsonschema/syntax.hpp"
#include "jsonschema/uri.hpp"

namespace weir::jsonschema {
namespace {

using json::Kind;
using json::Value;

Types read_types(Value value, Draft draft) {
  if (value.is(Kind::string)) {
    const Types named = types::named(value.text());
    return named == types::integer && draft == Draft::draft4 ? types::plain_integer : named;
  }
  Types set = 0;
  for (const Value element : value.elements()) set |= read_types(element, draft);
  return set;
}

void read_range(const Keywords& keywords, Keyword least, Keyword most, CountRange& range) {
  if (const auto value = keywords[least]) range.least = Number(value->text()).to_count();
  if (const auto value = keywords[most]) range.most = Number(value->text()).to_count();
}

std::shared_ptr<const ValueSet> read_value_set(Keyword keyword, Value value) {
  const auto set = std::make_shared<ValueSet>();
  set->keyword = keyword;
  if (keyword == Keyword::constant) {
    set->values.push_back(value);
  } else {
    for (const Value element : value.elements()) set->values.push_back(element);
  }
  Equality equality;
  for (const Value allowed : set->values) {
    if (allowed.is(Kind::number)) {
      set->types |= Number(allowed.text()).is_whole() ? types::integer : types::number;
    } else {
      set->types |= types::of(allowed);
    }
    if (allowed.is(Kind::string)) {
      set->strings.add(allowed.text());
    } else {
      set->others.add(set->canonical_forms.emplace_back(equality.canonical(allowed)));
    }
  }
  return set;
}

std::shared_ptr<NumberRules> read_number_rules(const Keywords& keywords) {
  if (!keywords.has_any(Keyword::minimum, Keyword::multiple_of)) return nullptr;
  const auto rules = std::make_shared<NumberRules>();
  const auto add = [&](Keyword keyword, bool is_lower, bool is_exclusive) {
    const std::optional<Value> limit = keywords[keyword];
    if (limit && limit->is(Kind::number))
      rules->bounds.push_back({keyword, Number(limit->text()), is_lower, is_exclusive});
  };
  // In draft 4 the exclusive keywords are flags on the other two.
  add(Keyword::minimum, true, keywords.is_true(Keyword::exclusive_minimum));
  add(Keyword::maximum, false, keywords.is_true(Keyword::exclusive_maximum));
  add(Keyword::exclusive_minimum, true, true);
  add(Keyword::exclusive_maximum, false, true);
  if (const auto divisor = keywords[Keyword::multiple_of]) rules->divisor = Number(divisor->text());
  return rules;
}

std::vector<std::uint32_t> read_names(Value list, NameTable& table) {
  std::vector<std::uint32_t> numbers;
  NameTable seen;
  for (const Value name : list.elements()) {
    if (seen.add(name.text()) > numbers.size()) numbers.push_back(table.add(name.text()));
  }
  return numbers;
}

LogicRules& logic_of(Rule& rule) {
  if (!rule.logic) rule.logic = std::make_shared<LogicRules>();
  return *rule.logic;
}

/// Works through a list of subschemas instead of recursing, since chains of references have no bound.
class Compiler {
 public:
  Compiler(Registry& registry, bool assert_formats, Program& program)
      : registry_(registry), assert_formats_(assert_formats), program_(program) {}

  void run(Value root) {
    entrance(root, Keyword::none);
    std::size_t built = 0;
    do {
      for (; built < sources_.size(); ++built) build(program_.rules[built], sources_[built]);
    } while (retry_references() || bind_dynamic_anchors());
    if (!unresolved_.empty())
      registry_.refuse_unresolved(*unresolved_.front().from, unresolved_.front().text);

    program_.dynamic_anchors = anchors_.count();
    for (Rule* rule : entrances_) {
      const std::vector<Binding>* bindings = scopes_.at(&registry_.resource_of(sources_[rule->index]));
      if (!bindings->empty()) logic_of(*rule).bindings = bindings;
    }
    if (const Rule* looping = link(program_)) {
      const Value source = sources_[looping->index];
      registry_.resource_of(source).document->refuse(
          source, "the schema refers back to itself for the same value, so checking would never end",
          R"(a recursive reference belongs under a keyword such as "properties" or "items")");
    }
  }

 private:
  struct Reference {
    Rule* rule;
    Keyword keyword;
    Value text;
    const Resource* from;
  };

  Rule* rule_for(Value schema, Keyword holder) {
    Rule*& rule = rules_[schema.node()];
    if (rule == nullptr) {
      rule = &program_.rules.emplace_back();
      rule->holder = holder;
      rule->index = static_cast<std::uint32_t>(sources_.size());
      sources_.push_back(schema);
    }
    return rule;
  }

  const Rule* subschema(const Keywords& keywords, Keyword keyword) {
    const std::optional<Value> schema = keywords[keyword];
    return schema ? rule_for(*schema, keyword) : nullptr;
  }

  std::vector<const Rule*> subschemas(const Keywords& keywords, Keyword keyword) {
    std::vector<const Rule*> rules;
    if (const std::optional<Value> list = keywords[keyword]) {
      for (const Value schema : list->elements()) rules.push_back(rule_for(schema, keyword));
    }
    return rules;
  }

  /// A rule through which evaluation may enter a resource.
  Rule* entrance(Value schema, Keyword holder) {
    std::vector<Binding>*& bindings = scopes_[&registry_.resource_of(schema)];
    if (bindings == nullptr) bindings = &program_.bindings.emplace_back();
    return entrances_.emplace_back(rule_for(schema, holder));
  }

  void build(Rule& rule, Value schema) {
    if (schema.is(Kind::boolean)) {
      rule.types = schema.boolean() ? types::all : 0;
      return;
    }
    resource_ = &registry_.resource_of(schema);
    if (schema.node() == resource_->root.node()) entrance(schema, rule.holder);

    const Keywords keywords(schema, resource_->dialect);
    if (const auto type = keywords[Keyword::type]) rule.types = read_types(*type, resource_->dialect.draft);
    for (const Keyword keyword : {Keyword::constant, Keyword::enumeration}) {
      if (const auto value = keywords[keyword]) rule.value_sets.push_back(read_value_set(keyword, *value));
    }
    rule.number = read_number_rules(keywords);
    rule.string = read_string_rules(keywords);
    rule.array = read_array_rules(keywords);
    rule.object = read_object_rules(keywords);
    rule.logic = read_logic_rules(keywords);
    for (const Keyword keyword : {Keyword::ref, Keyword::dynamic_ref, Keyword::recursive_ref}) {
      if (const auto text = keywords[keyword]) refer({&rule, keyword, *text, resource_});
    }
  }

  std::shared_ptr<StringRules> read_string_rules(const Keywords& keywords) {
    const std::optional<Value> format_name = keywords[Keyword::format];
    const Format* format = format_name ? asserted_format(*format_name) : nullptr;
    if (format == nullptr && !keywords.has_any(Keyword::min_length, Keyword::pattern)) return nullptr;
    const auto rules = std::make_shared<StringRules>();
    rules->format = format;
    read_range(keywords, Keyword::min_length, Keyword::max_length, rules->length);
    if (const auto source = keywords[Keyword::pattern]) rules->pattern = pattern(*source);
    return rules;
  }

  const Format* asserted_format(Value name) {
    const bool demanded = resource_->dialect.has(format_assertion_vocabulary);
    if (!demanded && !assert_formats_) return nullptr;
    std::vector<std::string> names;
    for (const Format& format : known_formats()) {
      if (format.name == name.text()) return &format;
      names.emplace_back(format.name);
    }
    const std::string message = "the format " + quote(name.text()) + " is unknown, so it cannot be checked";
    const std::string hint = suggest(name.text(), names);
    if (demanded) resource_->document->refuse(name, message, hint);
    warn(program_.warnings, *resource_->document, name, hint.empty() ? message : message + "; " + hint);
    return nullptr;
  }

  const Pattern* pattern(Value source) {
    const std::uint32_t number = pattern_sources_.add(source.text());
    if (number > program_.patterns.size()) {
      std::expected<Pattern, std::string> compiled = Pattern::compile(source.text());
      if (!compiled) {
        resource_->document->refuse(
            source, fmt::format("the pattern {} cannot be used: {}", quote(source.text()), compiled.error()));
      }
      program_.patterns.push_back(std::move(*compiled));
    }
    return &program_.patterns[number - 1];
  }

  std::shared_ptr<ArrayRules> read_array_rules(const Keywords& keywords) {
    if (!keywords.has_any(Keyword::prefix_items, Keyword::contains) &&
        !keywords.has_any(Keyword::min_items, Keyword::unique_items)) {
      return nullptr;
    }
    const auto rules = std::make_shared<ArrayRules>();
    const bool positional = keywords[Keyword::items] && keywords[Keyword::items]->is(Kind::array);
    rules->prefix = subschemas(keywords, positional ? Keyword::items : Keyword::prefix_items);
    rules->rest = subschema(keywords, positional ? Keyword::additional_items : Keyword::items);
    rules->contains = subschema(keywords, Keyword::contains);
    rules->contains_evaluates = resource_->dialect.draft >= Draft::draft2020_12;
    rules->unique = keywords.is_true(Keyword::unique_items);
    read_range(keywords, Keyword::min_items, Keyword::max_items, rules->size);
    read_range(keywords, Keyword::min_contains, Keyword::max_contains, rules->matches);
    return rules;
  }

  std::shared_ptr<ObjectRules> read_object_rules(const Keywords& keywords) {
    if (!keywords.has_any(Keyword::properties, Keyword::dependent_schemas) &&
        !keywords.has_any(Keyword::min_properties, Keyword::dependent_required)) {
      return nullptr;
    }
    const auto members = [&](Keyword keyword) {
      return keywords[keyword] ? distinct_members(*keywords[keyword]) : std::vector<json::Member>();
    };
    const auto rules = std::make_shared<ObjectRules>();
    rules->fields.resize(1);
    for (const json::Member member : members(Keyword::properties)) {
      rules->names.add(member.name);
      rules->fields.push_back({.rule = rule_for(member.value, Keyword::properties)});
    }
    if (const auto required = keywords[Keyword::required])
      rules->required = read_names(*required, rules->names);
    for (const Keyword keyword :
         {Keyword::dependencies, Keyword::dependent_required, Keyword::dependent_schemas}) {
      for (const json::Member member : members(keyword)) {
        ObjectRules::Dependency dependency{.keyword = keyword, .trigger = rules->names.add(member.name)};
        if (member.value.is(Kind::array)) {
          dependency.names = read_names(member.value, rules->names);
        } else {
          dependency.rule = rule_for(member.value, keyword);
        }
        rules->dependencies.push_back(std::move(dependency));
      }
    }
    rules->fields.resize(rules->names.count() + 1);

    for (const json::Member member : members(Keyword::pattern_properties)) {
      rules->patterns.emplace_back(pattern(member.key()),
                                   rule_for(member.value, Keyword::pattern_properties));
    }
    rules->additional = subschema(keywords, Keyword::additional_properties);
    rules->name_rule = subschema(keywords, Keyword::property_names);
    read_range(keywords, Keyword::min_properties, Keyword::max_properties, rules->size);
    return rules;
  }

  std::shared_ptr<LogicRules> read_logic_rules(const Keywords& keywords) {
    if (!keywords.has_any(Keyword::all_of, Keyword::condition) &&
        !keywords.has_any(Keyword::unevaluated_properties, Keyword::unevaluated_items)) {
      return nullptr;
    }
    const auto rules = std::make_shared<LogicRules>();
    rules->all_of = subschemas(keywords, Keyword::all_of);
    rules->any_of = subschemas(keywords, Keyword::any_of);
    rules->one_of = subschemas(keywords, Keyword::one_of);
    rules->negation = subschema(keywords, Keyword::negation);
    rules->condition = subschema(keywords, Keyword::condition);
    if (rules->condition != nullptr) {
      rules->then = subschema(keywords, Keyword::then);
      rules->otherwise = subschema(keywords, Keyword::otherwise);
    }
    rules->unevaluated_properties = subschema(keywords, Keyword::unevaluated_properties);
    rules->unevaluated_items = subschema(keywords, Keyword::unevaluated_items);
    return rules;
  }

  void refer(const Reference& reference) {
    const std::optional<Value> target = registry_.resolve(*reference.from, reference.text);
    if (!target) {
      unresolved_.push_back(reference);
      return;
    }
    LogicRules& logic = logic_of(*reference.rule);
    const Rule* rule = entrance(*target, reference.keyword);
    // A dynamic reference acts as a static one unless it first lands on a dynamic anchor.
    const NodesByName& anchors = registry_.resource_of(*target).dynamic_anchors;
    const auto anchor = reference.keyword == Keyword::recursive_ref
                            ? anchors.find(recursive_anchor_name)
                            : anchors.find(uri::fragment(reference.text.text()));
    if (reference.keyword == Keyword::ref || anchor == anchors.end()) {
      logic.all_of.insert(logic.all_of.begin(), rule);
    } else {
      logic.dynamic_ref = {.anchor = anchors_.add(anchor->first), .rule = rule};
    }
  }

  /// A URI that no file had may have been declared since. Returns whether any was.
  bool retry_references() {
    const std::vector<Reference> waiting = std::exchange(unresolved_, {});
    for (const Reference& reference : waiting) refer(reference);
    return unresolved_.size() < waiting.size();
  }

  /// Binds the anchors that some dynamic reference follows. Returns whether that added rules.
  bool bind_dynamic_anchors() {
    const std::size_t before = sources_.size();
    for (const auto& [resource, bindings] : scopes_) {
      bindings->clear();
      for (const auto& [name, node] : resource->dynamic_anchors) {
        const std::uint32_t anchor = anchors_.find(name);
        if (anchor != NameTable::absent)
          bindings->push_back({anchor, rule_for(Value(node), Keyword::dynamic_ref)});
      }
    }
    return sources_.size() > before;
  }

  Registry& registry_;
  bool assert_formats_;
  Program& program_;

  const Resource* resource_ = nullptr;  // of the rule being built
  std::vector<Value> sources_;          // by the index of their rules
  std::unordered_map<const json::Node*, Rule*> rules_;
  std::vector<Reference> unresolved_;
  std::vector<Rule*> entrances_;
  std::map<const Resource*, std::vector<Binding>*> scopes_;
  NameTable anchors_;  // those that some dynamic reference follows
  NameTable pattern_sources_;
};

}  // namespace

void compile(Registry& registry, Value root, bool assert_formats, Program& program) {
  Compiler(registry, assert_formats, program).run(root);
}

}  // namespace weir::jsonschema
