#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "operators/operator.hpp"
#include "plan/node.hpp"

namespace weir::runtime {

class GlobalTables;

/// Makes and owns operators.
class Chains {
 public:
  /// The tables may be null if no chain joins one.
  explicit Chains(GlobalTables* global_tables) : global_tables_(global_tables) {}

  /// Gives the first operator of the chain, whose last feeds `end`. Both must outlive this.
  operators::Operator& make(const plan::Chain& chain, operators::Operator& end);

  template <class Made>
  Made& own(std::unique_ptr<Made> made) {
    Made& kept = *made;
    operators_.push_back(std::move(made));
    return kept;
  }

 private:
  GlobalTables* global_tables_;
  std::vector<std::unique_ptr<operators::Operator>> operators_;
};

}  // namespace weir::runtime
