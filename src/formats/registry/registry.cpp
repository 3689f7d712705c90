#include "formats/registry/registry.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/registry/folder.hpp"
#include "formats/registry/rest.hpp"

namespace weir::formats::registry {

std::shared_ptr<Registry> open(const std::string& location, const Settings& settings) {
  if (location.contains("://")) return make_rest_registry(read_access(location, settings));
  std::error_code error;
  if (std::filesystem::is_directory(location, error)) return open_folder(location);

  // It may be a URL that lacks its scheme, with a password.
  const std::size_t at = location.rfind('@');
  const std::string shown = at == std::string::npos ? location : "***" + location.substr(at);
  throw UsageError(fmt::format("the schema registry {} is neither a folder nor a URL", quote(shown)),
                   "a folder must exist, though it may be empty; a URL starts with http:// or https://");
}

}  // namespace weir::formats::registry
