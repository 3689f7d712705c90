#include "formats/thrift/syntax.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <system_error>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "types/number_text.hpp"

namespace weir::formats::thrift {
namespace {

std::optional<Kind> find_base_type(std::string_view name) {
  if (name == "byte") return Kind::int8;
  for (const Kind kind : {Kind::boolean, Kind::int8, Kind::int16, Kind::int32, Kind::int64, Kind::real,
                          Kind::string, Kind::binary, Kind::uuid}) {
    if (name_of(kind) == name) return kind;
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(File& file, std::deque<Node>& nodes, std::size_t& parts)
      : file_(file), nodes_(nodes), parts_(parts), lexer_(file.source), token_(lexer_.next()) {}

  void parse_all() {
    while (token_.kind != Token::Kind::end) {
      parse_definition();
      skip_annotations();
      skip_separator();
    }
  }

 private:
  void parse_definition() {
    if (accept("include")) {
      file_.includes.push_back(expect(Token::Kind::string, "a path in quotes"));
    } else if (accept("cpp_include")) {
      expect(Token::Kind::string, "a path in quotes");
    } else if (accept("namespace")) {
      parse_namespace();
    } else if (accept("typedef")) {
      const Node* type = parse_type(0);
      define(expect_name(), type);
    } else if (accept("const")) {
      parse_const();
    } else if (accept("enum")) {
      parse_enum();
    } else if (accept("struct") || accept("exception")) {
      parse_struct(/*is_union=*/false);
    } else if (accept("union")) {
      parse_struct(/*is_union=*/true);
    } else if (accept("service")) {
      skip_service();
    } else {
      fail_expecting("a definition, such as a struct or an enum");
    }
  }

  void parse_namespace() {
    const std::string_view language = accept("*") ? "*" : expect(Token::Kind::word, "a language").text;
    const std::string_view space = expect(Token::Kind::word, "a namespace").text;
    if (file_.space.empty() || language == "*" || (language == "java" && !has_general_space_))
      file_.space = space;
    has_general_space_ = has_general_space_ || language == "*";
  }

  void parse_const() {
    const Node* type = parse_type(0);
    const Token name = expect_name();
    expect("=");
    if (file_.consts.contains(name.text)) fail_twice(name);
    file_.consts[name.text] = {.type = type, .value = parse_literal(0)};
  }

  void parse_enum() {
    Node& node = add_named(Kind::enumeration);
    expect("{");
    for (std::int64_t number = 0; !accept("}"); ++number) {
      count_part();
      const Token name = expect_name();
      if (accept("=")) number = expect_integer();
      if (!node.holds(number)) file_.source.fail(name, "the number of a symbol must fit 32 bits");
      if (!node.numbers.emplace(name.text, number).second) fail_twice(name);
      node.symbols.emplace(number, name.text);
      skip_annotations();
      skip_separator();
    }
  }

  void parse_struct(bool is_union) {
    Node& node = add_named(Kind::structure);
    node.is_union = is_union;
    file_.structs.push_back(&node);
    accept("xsd_all");
    expect("{");
    std::set<std::string_view> names;
    std::int64_t implicit_id = 0;
    while (!accept("}")) {
      if (node.fields.size() == limits::struct_fields) {
        file_.source.fail(
            token_, "the struct has more fields than the limit of " + with_commas(limits::struct_fields));
      }
      const Token name = parse_field(node, parse_id(node, implicit_id));
      if (!names.insert(name.text).second) fail_twice(name);
    }
  }

  /// As in Thrift's compiler, fields without an id count down from -1.
  std::int16_t parse_id(const Node& owner, std::int64_t& implicit_id) {
    const Token start = token_;
    std::int64_t id = 0;
    if (start.kind == Token::Kind::number) {
      id = expect_integer();
      expect(":");
    }
    if (id == 0) id = implicit_id - 1;
    if (!std::in_range<std::int16_t>(id)) file_.source.fail(start, "the id of a field must fit 16 bits");
    if (id < 0) implicit_id = id;
    const auto narrow = static_cast<std::int16_t>(id);
    if (owner.by_id.contains(narrow)) file_.source.fail(start, fmt::format("the id {} is used twice", id));
    return narrow;
  }

  /// Gives its name.
  Token parse_field(Node& owner, std::int16_t id) {
    const bool says_required = accept("required");
    if (!says_required) accept("optional");
    const bool is_required = says_required && !owner.is_union;
    const Node* type = parse_type(0);
    accept("&");
    const Token name = expect_name();

    const std::size_t position = owner.fields.size();
    owner.fields.push_back(
        {.id = id, .name = std::string(name.text), .type = type, .is_required = is_required});
    owner.by_id[id] = position;
    if (is_required) owner.required.push_back(position);
    if (accept("="))
      file_.defaults.push_back({.owner = &owner, .field = position, .value = parse_literal(0)});
    accept("xsd_optional");
    accept("xsd_nillable");
    skip_annotations();
    skip_separator();
    return name;
  }

  const Node* parse_type(std::size_t depth) {
    check_depth(depth);
    const Token name = expect(Token::Kind::word, "a type");
    const Node* type = nullptr;
    if (const std::optional<Kind> kind = find_base_type(name.text)) {
      type = &add(*kind);
    } else if (name.text == "list" || name.text == "set") {
      type = parse_container(name.text == "list" ? Kind::list : Kind::set, depth + 1);
    } else if (name.text == "map") {
      type = parse_container(Kind::map, depth + 1);
    } else {
      type = &add(Kind::reference);
      file_.references[type] = name;
    }
    skip_annotations();
    return type;
  }

  const Node* parse_container(Kind kind, std::size_t depth) {
    Node& node = add(kind);
    skip_cpp_type();
    expect("<");
    if (kind == Kind::map) {
      node.key = parse_type(depth);
      expect(",");
    }
    node.item = parse_type(depth);
    expect(">");
    skip_cpp_type();
    return &node;
  }

  Literal parse_literal(std::size_t depth) {
    check_depth(depth);
    count_part();
    Literal literal{.token = token_};
    const bool is_map = accept("{");
    if (!is_map && !accept("[")) {
      if (token_.kind == Token::Kind::mark || token_.kind == Token::Kind::end) fail_expecting("a value");
      advance();
      return literal;
    }
    while (!accept(is_map ? "}" : "]")) {
      literal.items.push_back(parse_literal(depth + 1));
      if (is_map) {
        expect(":");
        literal.items.push_back(parse_literal(depth + 1));
      }
      skip_separator();
    }
    return literal;
  }

  /// Its functions say nothing about data.
  void skip_service() {
    expect_name();
    if (accept("extends")) expect(Token::Kind::word, "a service");
    expect("{");
    for (std::size_t open = 1; open > 0; advance()) {
      if (token_.kind == Token::Kind::end) fail_expecting(R"("}")");
      if (token_.text == "{") ++open;
      if (token_.text == "}") --open;
    }
  }

  void skip_annotations() {
    if (!accept("(")) return;
    while (!accept(")")) {
      expect(Token::Kind::word, "an annotation");
      if (accept("=")) parse_literal(0);
      skip_separator();
    }
  }

  void skip_cpp_type() {
    if (accept("cpp_type")) expect(Token::Kind::string, "a type in quotes");
  }

  void skip_separator() {
    if (!accept(",")) accept(";");
  }

  Node& add(Kind kind) {
    count_part();
    return *file_.nodes.emplace_back(&nodes_.emplace_back(Node{.kind = kind, .wire = wire_of(kind)}));
  }

  Node& add_named(Kind kind) {
    const Token name = expect_name();
    Node& node = add(kind);
    node.name = name.text;
    define(name, &node);
    return node;
  }

  void define(const Token& name, const Node* type) {
    if (!file_.types.emplace(name.text, type).second) fail_twice(name);
  }

  Token advance() { return std::exchange(token_, lexer_.next()); }

  bool accept(std::string_view text) {
    if (token_.text != text) return false;
    advance();
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail_expecting(quote(text));
  }

  Token expect(Token::Kind kind, std::string_view what) {
    if (token_.kind != kind) fail_expecting(what);
    return advance();
  }

  Token expect_name() {
    if (token_.text.contains('.')) fail_expecting("a name");
    return expect(Token::Kind::word, "a name");
  }

  std::int64_t expect_integer() {
    const std::optional<std::int64_t> number = integer_of(token_);
    if (!number) fail_expecting("an integer");
    advance();
    return *number;
  }

  void count_part() {
    if (++parts_ > max_parts)
      file_.source.fail(token_,
                        "the IDL has more types and values than the limit of " + with_commas(max_parts));
  }

  void check_depth(std::size_t depth) const {
    if (depth > limits::binary_depth)
      file_.source.fail(
          token_, fmt::format("this is nested deeper than the limit of {} levels", limits::binary_depth));
  }

  [[noreturn]] void fail_expecting(std::string_view what) const {
    file_.source.fail(token_, fmt::format("expected {}, found {}", what, token_.describe()));
  }

  [[noreturn]] void fail_twice(const Token& name) const {
    file_.source.fail(name, quote(name.text) + " is defined twice");
  }

  File& file_;
  std::deque<Node>& nodes_;
  std::size_t& parts_;
  Lexer lexer_;
  Token token_;
  bool has_general_space_ = false;
};

}  // namespace

std::optional<std::int64_t> integer_of(const Token& token) {
  if (token.kind != Token::Kind::number) return std::nullopt;
  const bool is_negative = token.text.starts_with('-');
  const std::string_view digits = token.text.substr(is_negative || token.text.starts_with('+') ? 1 : 0);
  if (!digits.starts_with("0x")) return parse_integer(token.text);
  const std::string hex = fmt::format("{}{}", is_negative ? "-" : "", digits.substr(2));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(hex.data(), hex.data() + hex.size(), number, 16);
  return error == std::errc() && end == hex.data() + hex.size() ? std::optional(number) : std::nullopt;
}

void parse_file(File& file, std::deque<Node>& nodes, std::size_t& parts) {
  Parser(file, nodes, parts).parse_all();
}

}  // namespace weir::formats::thrift
