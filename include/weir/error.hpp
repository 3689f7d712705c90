#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "weir/detail/api.hpp"

namespace WEIR_NAMESPACE {

/// An application that cannot work, or a run that cannot go on. A bad record is a dead letter instead.
class WEIR_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {})
      : std::runtime_error(message), hint_(std::move(hint)) {}

  /// What can be done about it, or empty.
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  std::string hint_;
};

}  // namespace WEIR_NAMESPACE
