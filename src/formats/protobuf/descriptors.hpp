#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/schema.hpp"
#include "formats/protobuf/model.hpp"

/// All that needs libprotobuf. Both throw UsageError at text that is wrong, and name it as `file`.
namespace weir::formats::protobuf {

std::shared_ptr<const Model> build_model(const SchemaText& text, std::string_view file);

/// The paths that a text imports, less those that are built in.
std::vector<std::string> foreign_imports(const std::string& text, std::string_view file);

}  // namespace weir::formats::protobuf
