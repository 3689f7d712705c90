#pragma once

#include <functional>
#include <string>

#include "formats/registry/access.hpp"

namespace weir::formats::registry {

struct Request {
  std::string path;
  std::string body;  ///< Empty for GET; otherwise it is a POST.
};

struct Response {
  long status = 0;
  std::string body;
  /// Why the exchange broke off, or empty.
  std::string failure;
  bool is_too_large = false;
};

/// One exchange. It follows no redirect, and breaks off once `goes_on`, which it calls every 50 ms, is false.
Response exchange(const Access& access, const Address& address, const Request& request,
                  const std::function<bool()>& goes_on);

}  // namespace weir::formats::registry
