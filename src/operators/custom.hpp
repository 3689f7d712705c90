#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// Operators that an embedding program brings. A plan holds their makers, which threads share.
namespace weir::operators {

class OperatorMaker {
 public:
  virtual ~OperatorMaker() = default;
  /// The maker and `next` must outlive the operator.
  [[nodiscard]] virtual std::unique_ptr<Operator> make(Operator& next) const = 0;
};

class StatefulMaker {
 public:
  virtual ~StatefulMaker() = default;
  [[nodiscard]] virtual std::unique_ptr<Stateful> make(const Site& site) const = 0;
};

inline std::unique_ptr<Stateful> make_operator(const Custom& spec, const Site& site) {
  return spec.maker->make(site);
}

}  // namespace weir::operators
