#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weir {

inline constexpr std::size_t secret_file_bytes = std::size_t{1024} * 1024;

/// A setting's value, with each `${env:NAME}`, `${file:PATH}` and `${file:PATH:KEY}` replaced by what it
/// names, less any line ends at its end. What is put in is not searched again.
/// `setting` says which one it is, for messages. Throws UsageError, which never holds a value.
std::string resolve_references(std::string_view value, std::string_view setting);

}  // namespace weir
