#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// Files that weir's libraries would look for where they were built, which may be another machine.
namespace weir {

/// The certificate authorities that TLS trusts unless a setting names others. Either place may be empty.
struct SystemAuthorities {
  std::string file;
  /// As OpenSSL reads it: certificates named by their hashes. Colons may part several folders.
  std::string folder;
  /// Whether SSL_CERT_FILE or SSL_CERT_DIR chose them, and not the distribution.
  bool from_environment = false;
};

SystemAuthorities system_authorities();

/// The folder of the loaded shared library whose file's name begins with `prefix`.
std::optional<std::filesystem::path> folder_of_library(std::string_view prefix);

}  // namespace weir
