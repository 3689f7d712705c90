#pragma once

#include <optional>
#include <string_view>

#include "formats/protobuf/model.hpp"

/// Files that registries take for granted.
namespace weir::formats::protobuf {

/// The text of one that libprotobuf does not have.
std::optional<std::string_view> built_in_text(std::string_view path);

/// What a message of a built-in file stands for.
Meaning built_in_meaning(std::string_view path, std::string_view full_name);

}  // namespace weir::formats::protobuf
