#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "types/type.hpp"

/// Setting a schema's types beside the columns', before any record is read or written.
namespace weir::formats {

/// The parts of a SQL type or of a codec. A named type counts each time that it is used.
inline constexpr std::size_t max_expansion = 250'000;

/// Bounds the SQL type that is inferred from a schema.
class InferenceBudget {
 public:
  /// For each part. Throws UsageError beyond the limits.
  void spend(std::size_t depth);

 private:
  std::size_t parts_ = 0;
};

/// Columns cannot be written as a type of a schema. Another branch of a union may still take them.
class Unfit : public UsageError {
 public:
  using UsageError::UsageError;
};

/// For messages: `ADDRESS->CITY`. The path of the whole value is empty.
std::string child_path(const std::string& path, const std::string& name);

/// Throws Unfit. `target` is such as `Avro long`.
[[noreturn]] void refuse_column(const Type& type, const std::string& path, std::string_view target);

/// For each field of one side, its position on the other.
using Matches = std::vector<std::optional<std::size_t>>;

/// Turns the matches of a STRUCT's fields round, to give for each of `names` the field that it is
/// written from. Throws Unfit if a field has no place, or shares one.
Matches find_sources(const Type& structure, const Matches& matches, std::span<const std::string> names,
                     const std::string& path, std::string_view target);

}  // namespace weir::formats
