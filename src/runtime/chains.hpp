#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "operators/operator.hpp"
#include "plan/node.hpp"

namespace weir::runtime {

class GlobalTables;
struct Outlet;

/// Makes and owns operators.
class Chains {
 public:
  /// The tables may be null if no chain joins one, and the outlet if none forks.
  explicit Chains(GlobalTables* global_tables, Outlet* outlet = nullptr)
      : global_tables_(global_tables), outlet_(outlet) {}

  /// Gives the first operator of the chain, whose last feeds `end`. Both must outlive this.
  operators::Operator& make(const plan::Chain& chain, operators::Operator& end);

  template <class Made>
  Made& own(std::unique_ptr<Made> made) {
    Made& kept = *made;
    operators_.push_back(std::move(made));
    return kept;
  }

 private:
  struct Maker;

  GlobalTables* global_tables_;
  Outlet* outlet_;
  std::vector<std::unique_ptr<operators::Operator>> operators_;
};

}  // namespace weir::runtime
