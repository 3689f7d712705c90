#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "library/graph.hpp"

/// Sources and sinks are declared in SQL, so that formats and properties mean just what they do in a script.
/// All of these throw UsageError or ScriptError.
namespace weir::library {

/// The columns and the properties of a topic whose records hold those types.
struct Declaration {
  std::vector<Field> columns;
  std::size_t key_count = 0;
  v1::Properties properties;

  /// `WITH (...)`. What the program says goes before what weir would.
  [[nodiscard]] std::string with_clause(const v1::Properties& given) const;
};

Declaration declare(const detail::Schema& key, const detail::Schema& value, const v1::SinkOptions& options);

std::string quoted_name(std::string_view name);
/// As a script would write it, with the names of fields as they are.
std::string type_text(const Type& type);
/// `wanted`, or that with a number if a stream or a query has it.
std::string free_name(const std::string& wanted, plan::Catalog& catalog);

/// Carries out a statement that creates the stream `name`, and gives its position. Nothing is left that
/// points into the statement, since the program's author has never seen it.
std::size_t create_stream(const std::string& name, std::string statement, plan::Catalog& catalog);

}  // namespace weir::library
