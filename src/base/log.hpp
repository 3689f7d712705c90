#pragma once

#include <string_view>

/// Lines on standard error, safe to call from any thread. Control characters are escaped.
namespace weir::log {

void info(std::string_view message);
void warn(std::string_view message);

}  // namespace weir::log
