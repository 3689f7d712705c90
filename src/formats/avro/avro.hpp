#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/common/schema.hpp"

/// Avro's binary encoding. All of these throw UsageError, with the cause, at a schema that is wrong.
namespace weir::formats::avro {

SchemaPtr parse(const SchemaText& text);

/// Reads an .avsc file.
SchemaPtr load(const std::filesystem::path& file);

/// The schema that ksqlDB would write these columns with. Throws if Avro cannot hold them.
SchemaPtr schema_for(const Layout& layout);

/// Finds where values end, for a container file, which has nothing between them.
class Scanner {
 public:
  virtual ~Scanner() = default;
  /// The size of the value at the start of `bytes`. Empty if it is cut short or malformed.
  [[nodiscard]] virtual std::optional<std::size_t> measure(std::string_view bytes) = 0;
};

/// The schema came from this namespace.
std::unique_ptr<Scanner> make_scanner(const SchemaPtr& schema);

}  // namespace weir::formats::avro
