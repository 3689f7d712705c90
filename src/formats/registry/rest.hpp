#pragma once

#include <memory>

#include "formats/registry/access.hpp"
#include "formats/registry/registry.hpp"

namespace weir::formats::registry {

/// A client of Confluent's REST API.
std::shared_ptr<Registry> make_rest_registry(Access access);

}  // namespace weir::formats::registry
