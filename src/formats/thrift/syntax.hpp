#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/thrift/lexer.hpp"
#include "formats/thrift/model.hpp"

namespace weir::formats::thrift {

/// A value as it is written. The token is a `[`, a `{`, or all of it.
struct Literal {
  Token token;
  /// A map has keys and values in turn.
  std::vector<Literal> items;
};

/// Decimal or hexadecimal, with an optional sign.
std::optional<std::int64_t> integer_of(const Token& token);

/// What one file declares. Its types refer to others by name, in nodes of Kind::reference.
struct File {
  struct Const {
    const Node* type = nullptr;
    Literal value;
  };
  struct Default {
    Node* owner = nullptr;
    std::size_t field = 0;
    Literal value;
  };

  Source source;
  std::vector<Token> includes;
  /// The namespace for all languages, else Java's, else the first.
  std::string_view space;
  /// Structs, enums and typedefs.
  std::map<std::string_view, const Node*> types;
  std::map<std::string_view, Const> consts;
  std::vector<const Node*> structs;
  std::vector<Default> defaults;
  std::vector<Node*> nodes;
  std::map<const Node*, Token> references;
};

/// Fills `file` from its source. Its nodes are added to `nodes`, and all its parts to `parts`.
void parse_file(File& file, std::deque<Node>& nodes, std::size_t& parts);

}  // namespace weir::formats::thrift
