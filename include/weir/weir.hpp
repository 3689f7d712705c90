#pragma once

/// All of weir's library.

#include "weir/app.hpp"          // IWYU pragma: export
#include "weir/session.hpp"      // IWYU pragma: export
#include "weir/test_driver.hpp"  // IWYU pragma: export
