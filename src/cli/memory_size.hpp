#pragma once

#include <cstddef>
#include <string_view>

namespace weir::cli {

/// The bytes that --memory names, as 256MB, 2GiB or 1.5g. Every unit is a power of 1,024, as for Java and
/// Docker. Throws UsageError.
std::size_t parse_memory_size(std::string_view text);

}  // namespace weir::cli
