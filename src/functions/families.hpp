#pragma once

#include "functions/function.hpp"

/// One for each source file that defines functions. catalog.cpp lists them.
namespace weir::functions {

Family null_functions();

}  // namespace weir::functions
