#include "base/system_files.hpp"

#include <link.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace weir {
namespace {

/// Debian and Arch, Red Hat, SUSE, Alpine.
constexpr std::array<std::string_view, 4> bundles = {"/etc/ssl/certs/ca-certificates.crt",
                                                     "/etc/pki/tls/certs/ca-bundle.crt",
                                                     "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): weir sets no variable
  return value == nullptr ? "" : value;
}

struct Search {
  std::string_view prefix;
  const char* found = nullptr;
};

int check_library(dl_phdr_info* library, std::size_t /*size*/, void* context) {
  Search& search = *static_cast<Search*>(context);
  const std::string_view path = library->dlpi_name;
  if (!path.substr(path.rfind('/') + 1).starts_with(search.prefix)) return 0;
  search.found = library->dlpi_name;
  return 1;
}

}  // namespace

SystemAuthorities system_authorities() {
  SystemAuthorities found{.file = variable("SSL_CERT_FILE"), .folder = variable("SSL_CERT_DIR")};
  found.from_environment = !found.file.empty() || !found.folder.empty();
  if (found.from_environment) return found;
  for (const std::string_view bundle : bundles) {
    std::error_code error;
    if (std::filesystem::exists(bundle, error)) return {.file = std::string(bundle)};
  }
  return {.folder = "/etc/ssl/certs"};
}

std::optional<std::filesystem::path> folder_of_library(std::string_view prefix) {
  Search search{.prefix = prefix};
  dl_iterate_phdr(check_library, &search);
  if (search.found == nullptr) return std::nullopt;
  return std::filesystem::path(search.found).parent_path();
}

}  // namespace weir
