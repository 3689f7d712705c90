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
Family number_functions();
Family mathematical_functions();
Family choice_functions();
Family array_functions();
Family map_functions();
Family lambda_functions();
Family table_functions();

}  // namespace weir::functions
