#pragma once

#include "functions/function.hpp"

/// One for each source file that defines functions. catalog.cpp lists them.
namespace weir::functions {

Family null_functions();
Family string_functions();
Family mask_functions();
Family byte_functions();
Family regexp_functions();
Family url_functions();
Family json_functions();
Family time_functions();

}  // namespace weir::functions
