#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/common/binary_values.hpp"
#include "formats/thrift/model.hpp"
#include "formats/thrift/syntax.hpp"
#include "types/number_text.hpp"

namespace weir::formats::thrift {
namespace {

/// A file, with those that it includes by the prefixes of their names.
struct Scope : File {
  std::map<std::string, const Scope*, std::less<>> included;

  /// The file that has a name, and what it calls it. The file is null if there is none.
  [[nodiscard]] std::pair<const Scope*, std::string_view> locate(std::string_view name) const {
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos) return {this, name};
    const auto found = included.find(name.substr(0, dot));
    return {found == included.end() ? nullptr : found->second, name.substr(dot + 1)};
  }

  [[nodiscard]] const Node* find_type(std::string_view name) const {
    const auto [scope, own] = locate(name);
    return scope != nullptr && scope->types.contains(own) ? scope->types.at(own) : nullptr;
  }

  /// Follows names and typedefs. Those of other files have been followed already.
  [[nodiscard]] const Node* resolve(const Node* type) const {
    for (std::size_t hops = 0; type != nullptr && type->is(Kind::reference); ++hops) {
      const Token& name = references.at(type);
      if (hops > limits::binary_depth)
        source.fail(name, fmt::format("the typedef {} never comes to a type", quote(name.text)));
      type = find_type(name.text);
      if (type == nullptr) fail_unknown(name);
    }
    return type;
  }

  [[noreturn]] void fail_unknown(const Token& name) const {
    std::vector<std::string> known = {"bool",   "i8",     "i16",    "i32", "i64",
                                      "double", "string", "binary", "uuid"};
    for (const auto& entry : types) known.emplace_back(entry.first);
    source.fail(name, "unknown type " + quote(name.text), suggest(name.text, known));
  }
};

/// Checks literals against their types.
class Evaluator {
 public:
  /// Checks a linked file's constants, and gives its fields their defaults.
  void evaluate_all(const Scope& scope) {
    for (const File::Default& given : scope.defaults)
      defaults_[&given.owner->fields[given.field]] = {&scope, &given.value};
    for (const auto& [name, constant] : scope.consts) evaluate(scope, constant.value, *constant.type, 0);
    for (const File::Default& given : scope.defaults) {
      Member& field = given.owner->fields[given.field];
      Constant value = evaluate(scope, given.value, *field.type, 0);
      // In a union it would be a second value.
      if (!given.owner->is_union) field.default_value = std::move(value);
    }
  }

 private:
  static constexpr std::size_t max_constant_bytes = 64 * limits::mib;

  Constant evaluate(const Scope& scope, const Literal& literal, const Node& type, std::size_t depth) {
    const Token& token = literal.token;
    // A constant may use another several times, so a short one can stand for much.
    bytes_ += sizeof(Constant) + token.text.size() + type.fields.size();
    if (bytes_ > max_constant_bytes)
      scope.source.fail(token,
                        "the constants expand beyond the limit of " + describe_bytes(max_constant_bytes));
    if (depth > limits::binary_depth)
      scope.source.fail(token, "the constant holds itself, or is nested too deeply");

    if (token.kind == Token::Kind::word) {
      const auto [owner, name] = scope.locate(token.text);
      if (owner != nullptr && owner->consts.contains(name))
        return evaluate(*owner, owner->consts.at(name).value, type, depth + 1);
    }
    if (token.text == "{" && type.is(Kind::structure))
      return evaluate_struct(scope, literal, type, depth + 1);
    if (type.item != nullptr && (token.text == (type.is(Kind::map) ? "{" : "[") ||
                                 (token.kind == Token::Kind::mark && literal.items.empty()))) {
      Constant container;
      for (const Literal& item : literal.items) {
        const bool is_key = type.is(Kind::map) && container.items.size() % 2 == 0;
        container.items.push_back(evaluate(scope, item, is_key ? *type.key : *type.item, depth + 1));
      }
      return container;
    }
    const std::optional<Constant> value = evaluate_scalar(scope, token, type);
    if (!value)
      scope.source.fail(token,
                        fmt::format("expected a value of {}, found {}", type.describe(), token.describe()));
    return *value;
  }

  Constant evaluate_struct(const Scope& scope, const Literal& literal, const Node& type, std::size_t depth) {
    std::map<std::int16_t, Constant> by_id;
    for (std::size_t i = 0; i < literal.items.size(); i += 2) {
      const Token& key = literal.items[i].token;
      const std::string name = key.kind == Token::Kind::string ? key.contents() : std::string(key.text);
      const auto field = std::ranges::find(type.fields, name, &Member::name);
      if (field == type.fields.end())
        scope.source.fail(key, fmt::format("{} has no field {}", type.describe(), quote(name)));
      bytes_ += type.fields.size();
      by_id[field->id] = evaluate(scope, literal.items[i + 1], *field->type, depth);
    }
    if (type.is_union && by_id.size() > 1) scope.source.fail(literal.token, "a union holds one value");
    // A required field must be in the data, even where it has a default.
    for (const std::size_t position : type.required) {
      const Member& field = type.fields[position];
      if (by_id.contains(field.id)) continue;
      const auto given = defaults_.find(&field);
      if (given == defaults_.end())
        scope.source.fail(literal.token, fmt::format("the required field {} is missing", quote(field.name)));
      by_id[field.id] = evaluate(*given->second.first, *given->second.second, *field.type, depth);
    }
    Constant result;
    for (auto& [id, value] : by_id) {
      value.position = type.by_id.at(id);
      result.items.push_back(std::move(value));
    }
    return result;
  }

  static std::optional<Constant> evaluate_scalar(const Scope& scope, const Token& token, const Node& type) {
    if (type.wire == Wire::string || type.is(Kind::uuid)) return evaluate_text(token, type);
    if (type.item != nullptr || type.is(Kind::structure)) return std::nullopt;
    const std::optional<std::int64_t> number = evaluate_integer(scope, token, type);
    if (type.is(Kind::real)) {
      if (number) return Constant{.real = static_cast<double>(*number)};
      const std::optional<double> real =
          token.kind == Token::Kind::number ? parse_double(token.text) : std::nullopt;
      return real ? std::optional(Constant{.real = *real}) : std::nullopt;
    }
    if (!number || !type.holds(*number) || (type.is(Kind::enumeration) && !type.symbols.contains(*number)))
      return std::nullopt;
    return Constant{.integer = *number};
  }

  static std::optional<Constant> evaluate_text(const Token& token, const Node& type) {
    if (token.kind != Token::Kind::string) return std::nullopt;
    const std::string text = token.contents();
    if (!type.is(Kind::uuid))
      return utf8::is_valid(text) ? std::optional(Constant{.bytes = text}) : std::nullopt;
    const bool has_braces = text.starts_with('{') && text.ends_with('}');
    const std::optional<Uuid> uuid = parse_uuid(has_braces ? text.substr(1, text.size() - 2) : text);
    return uuid ? std::optional(Constant{.bytes = std::string(uuid->data(), uuid->size())}) : std::nullopt;
  }

  /// A number, a truth value, or a symbol with or without its enum.
  static std::optional<std::int64_t> evaluate_integer(const Scope& scope, const Token& token,
                                                      const Node& type) {
    if (token.kind != Token::Kind::word) return integer_of(token);
    if (token.text == "true" || token.text == "false") return token.text == "true" ? 1 : 0;
    const std::size_t dot = token.text.rfind('.');
    const Node* owner = dot == std::string_view::npos ? &type : scope.find_type(token.text.substr(0, dot));
    if (owner == nullptr || (type.is(Kind::enumeration) && owner != &type)) return std::nullopt;
    const auto found = owner->numbers.find(token.text.substr(dot + 1));
    return found == owner->numbers.end() ? std::nullopt : std::optional(found->second);
  }

  std::map<const Member*, std::pair<const Scope*, const Literal*>> defaults_;
  std::size_t bytes_ = 0;
};

class Linker {
 public:
  explicit Linker(Document& document) : document_(document) {}

  const Scope& add_file(const SchemaText& text, const std::string& name, const std::string& prefix,
                        std::size_t depth) {
    if (const auto known = scopes_.find(&text); known != scopes_.end()) return known->second;
    Scope& scope = scopes_[&text];
    scope.source = {.name = name, .text = text.text};
    if (text.text.size() > limits::schema_bytes) {
      throw UsageError("the Thrift IDL is larger than the limit of " + describe_bytes(limits::schema_bytes));
    }
    parse_file(scope, document_.nodes, parts_);
    for (const Token& include : scope.includes) add_include(scope, text, include, depth + 1);
    link_types(scope);
    evaluator_.evaluate_all(scope);
    for (const Node* node : scope.structs) {
      const std::string full_name =
          scope.space.empty() ? node->name : fmt::format("{}.{}", scope.space, node->name);
      document_.structs.push_back({.node = node, .full_name = full_name, .prefix = prefix});
    }
    return scope;
  }

 private:
  void add_include(Scope& scope, const SchemaText& text, const Token& include, std::size_t depth) {
    const std::string path = include.contents();
    const auto reference = std::ranges::find(text.references, path, &SchemaText::Reference::name);
    if (reference == text.references.end() || !reference->schema) {
      scope.source.fail(include, fmt::format("the included file {} is not at hand", quote(path)));
    }
    if (depth > limits::binary_depth)
      scope.source.fail(include,
                        fmt::format("includes go deeper than the limit of {}", limits::binary_depth));
    const std::string prefix = std::filesystem::path(path).stem().string();
    const Scope* other = &add_file(*reference->schema, path, prefix, depth);
    if (scope.included.emplace(prefix, other).first->second != other) {
      scope.source.fail(include, fmt::format("two included files are both called {}", quote(prefix)));
    }
  }

  static void link_types(Scope& scope) {
    for (auto& [name, type] : scope.types) type = scope.resolve(type);
    for (auto& [name, constant] : scope.consts) constant.type = scope.resolve(constant.type);
    for (Node* node : scope.nodes) {
      node->key = scope.resolve(node->key);
      node->item = scope.resolve(node->item);
      for (Member& field : node->fields) field.type = scope.resolve(field.type);
    }
  }

  Document& document_;
  std::map<const SchemaText*, Scope> scopes_;
  Evaluator evaluator_;
  std::size_t parts_ = 0;
};

}  // namespace

DocumentPtr parse_document(const SchemaText& text, const std::string& name) {
  const auto document = std::make_shared<Document>();
  document->text = text;
  Linker linker(*document);
  const Scope& main = linker.add_file(text, name, "", 0);
  if (main.structs.empty())
    main.source.fail({.text = main.source.text.substr(main.source.text.size())},
                     "the file defines no struct");
  return document;
}

}  // namespace weir::formats::thrift
