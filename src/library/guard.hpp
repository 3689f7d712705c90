#pragma once

#include <string_view>

#include "base/fault.hpp"
#include "library/graph.hpp"
#include "types/value.hpp"

/// Turning what a program's code throws into a fault.
namespace weir::library {

/// What the code was given, to say which part of it was null. Either may be left out.
struct Given {
  Value key;
  const detail::Schema* key_schema = nullptr;
  Value value;
  const detail::Schema* value_schema = nullptr;
};

/// Call it in a `catch (...)`. The engine's own errors, and a lack of memory, go on and end the run.
Fault fault_of_exception(std::string_view label, const Given& given);

}  // namespace weir::library
