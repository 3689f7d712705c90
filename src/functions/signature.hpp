#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "types/type.hpp"

namespace weir::functions {

/// A type as a signature writes it, which may stand for many.
struct TypePattern {
  enum class Form : std::uint8_t {
    type,      ///< Any type of `kind` whose parameters fit `parts`.
    variable,  ///< `T`, `K` or `V`
    unit,      ///< A word such as DAYS.
  };

  Form form = Form::type;
  TypeKind kind = TypeKind::null;
  /// The word that it starts with.
  std::string_view word;
  /// Its name, as a parameter or as a field of a STRUCT.
  std::string_view name;
  /// An element; a key and a value; or the fields.
  std::vector<TypePattern> parts;
};

struct Signature {
  std::vector<TypePattern> parameters;
  /// The last parameter takes one or more arguments.
  bool repeats = false;
  TypePattern result;

  [[nodiscard]] bool takes(std::size_t arguments) const {
    return repeats ? arguments >= parameters.size() : arguments == parameters.size();
  }
  [[nodiscard]] const TypePattern& parameter(std::size_t position) const {
    return parameters[std::min(position, parameters.size() - 1)];
  }
};

/// Reads Overload::signature, and keeps views of it. Throws std::logic_error if it is malformed.
Signature read_signature(std::string_view text);

}  // namespace weir::functions
