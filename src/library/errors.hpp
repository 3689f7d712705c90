#pragma once

#include <string>

namespace weir::library {

/// Call it in a `catch (...)`. Throws a v1::Error in its place, unless memory has run out.
[[noreturn]] void throw_as_public_error();

/// The engine's exceptions are not exported, so a program could not catch them by their type.
template <class Work>
decltype(auto) with_public_errors(Work work) {
  try {
    return work();
  } catch (...) {
    throw_as_public_error();
  }
}

/// For a hint of the engine's that speaks SQL, the same in the builder's words. Any other stays as it is.
std::string in_builder_words(const std::string& hint);

}  // namespace weir::library
