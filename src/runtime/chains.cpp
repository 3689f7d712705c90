#include "runtime/chains.hpp"

#include <ranges>

#include "operators/admit.hpp"
#include "operators/filter.hpp"
#include "operators/project.hpp"
#include "operators/shared_table.hpp"
#include "operators/split.hpp"
#include "runtime/global_tables.hpp"

namespace weir::runtime {
namespace {

using OperatorPtr = std::unique_ptr<operators::Operator>;

struct Maker {
  GlobalTables* global_tables;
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
    return global_tables->table(lookup.copy).make_lookup(next);
  }
};

}  // namespace

operators::Operator& Chains::make(const plan::Chain& chain, operators::Operator& end) {
  operators::Operator* first = &end;
  for (const auto& operation : std::views::reverse(chain))
    first = &own(std::visit(Maker{.global_tables = global_tables_, .next = *first}, *operation));
  return *first;
}

}  // namespace weir::runtime
