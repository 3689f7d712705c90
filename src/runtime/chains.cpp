#include "runtime/chains.hpp"

#include <ranges>

#include "operators/admit.hpp"
#include "operators/custom.hpp"
#include "operators/filter.hpp"
#include "operators/fork.hpp"
#include "operators/project.hpp"
#include "operators/shared_table.hpp"
#include "operators/split.hpp"
#include "runtime/global_tables.hpp"
#include "runtime/sinks.hpp"

namespace weir::runtime {

using OperatorPtr = std::unique_ptr<operators::Operator>;

struct Chains::Maker {
  Chains& chains;
  operators::Operator& next;

  OperatorPtr operator()(const plan::Filter& filter) const {
    return filter.deletes ? operators::make_table_filter(filter.condition, next)
                          : operators::make_filter(filter.condition, next);
  }
  OperatorPtr operator()(const plan::Split& split) const {
    return operators::make_split(split.width, split.arrays, next);
  }
  OperatorPtr operator()(const plan::Project& project) const {
    return operators::make_project({.columns = project.columns,
                                    .kept_by_null_value = project.kept_by_null_value,
                                    .rekeys = project.rekeys && !project.keeps_null_key},
                                   next);
  }
  OperatorPtr operator()(const plan::Admit& admit) const {
    return operators::make_admit(admit.required_key, admit.needed_by, admit.follows_state, next);
  }
  OperatorPtr operator()(const plan::GlobalLookup& lookup) const {
    return chains.global_tables_->table(lookup.copy).make_lookup(next);
  }
  OperatorPtr operator()(const plan::Custom& custom) const { return custom.maker->make(next); }
  OperatorPtr operator()(const plan::Fork& fork) const {
    const auto* sink = std::get_if<plan::ToStream>(&fork.side->target);
    operators::Operator& end =
        chains.own(sink != nullptr ? make_topic_sink(*sink, *chains.outlet_) : make_dead_end());
    return operators::make_fork(chains.make(fork.side->operations, end), next);
  }
};

operators::Operator& Chains::make(const plan::Chain& chain, operators::Operator& end) {
  operators::Operator* first = &end;
  for (const auto& operation : std::views::reverse(chain))
    first = &own(std::visit(Maker{.chains = *this, .next = *first}, *operation));
  return *first;
}

}  // namespace weir::runtime
