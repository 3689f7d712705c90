#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/record.hpp"
#include "formats/serde/schemas.hpp"
#include "infer/declaration.hpp"

namespace weir::infer {

/// The streams that some of a topic's records call for: one, or one for each type that they were written
/// with. `schemas` is null without a registry. Throws RunError if no record has a value, and UsageError
/// if the records need a registry.
std::vector<Declaration> declare_topic(const std::string& topic, std::span<const Record> records,
                                       formats::SchemaStore* schemas);

/// For the values, if they are JSON or delimited text. Throws as above, and UsageError if they are not.
std::string json_schema_of_topic(const std::string& topic, std::span<const Record> records);

}  // namespace weir::infer
