#pragma once

#include <string>

#include "plan/plan.hpp"

namespace weir::plan {

/// What a node does, beyond its label: "tumbling windows of 60000 ms, grace 0 ms". It may be empty.
std::string describe_spec(const operators::Spec& spec);

/// A line for each node of a laid-out query, with all that its stored state and its repartition topics depend
/// on. Filters and the last projection are not part of that. The text is stored data.
std::string signature_of(const Query& query, const Plan& plan);

}  // namespace weir::plan
