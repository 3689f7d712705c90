#pragma once

#include <functional>
#include <string>

#include "weir/error.hpp"

namespace fixtures {

/// The message of the Error that the work throws, and its hint in brackets.
inline std::string thrown_by(const std::function<void()>& work) {
  try {
    work();
  } catch (const weir::Error& error) {
    return error.what() + (error.hint().empty() ? "" : " (" + error.hint() + ")");
  }
  return "nothing";
}

}  // namespace fixtures
