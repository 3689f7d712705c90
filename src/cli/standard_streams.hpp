#pragma once

#include <string_view>

namespace weir::cli {

/// Writes to standard output at once. Returns false if its reader has gone, as after `| head`.
/// Throws RunError at any other failure.
bool write_output(std::string_view text);

/// Writes to standard error. There is nowhere to report a failure to do so.
void write_message(std::string_view text);

}  // namespace weir::cli
