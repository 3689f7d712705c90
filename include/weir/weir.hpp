#pragma once

/// All of weir's library.

#include "weir/app.hpp"  // IWYU pragma: export
