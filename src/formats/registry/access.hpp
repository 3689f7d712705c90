#pragma once

#include <string>
#include <vector>

#include "formats/registry/registry.hpp"

namespace weir::formats::registry {

/// One of a registry's URLs.
struct Address {
  std::string url;            ///< Without credentials or a closing slash, so it may be shown.
  std::string authorization;  ///< The header's value, or empty.
  bool is_loopback = false;
};

/// PEM text, or the file that holds it. Both are empty if there is none.
struct Pem {
  std::string file;
  std::string text;
};

/// How to reach a registry and be let in.
struct Access {
  std::vector<Address> addresses;
  std::vector<std::string> headers;
  Pem authorities;
  std::string authority_folder;
  Pem certificate;
  Pem key;
  std::string key_password;
  bool checks_host_name = true;
  /// What no message may show, even if a server repeats it.
  std::vector<std::string> secrets;
};

/// Throws UsageError, which never shows a secret.
Access read_access(const std::string& urls, const Settings& settings);

}  // namespace weir::formats::registry
