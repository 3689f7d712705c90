#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "operators/operator.hpp"

namespace weir::operators {

/// Lets into a grouping or a join only the rows of a stream that can take part in it. As in ksqlDB, a null
/// value is passed over. A NULL in any of the first columns, which `key` names, is a `key` fault.
/// With `only_reports`, what else the record has done stands. All must outlive the operator.
std::unique_ptr<Operator> make_admit(std::span<const std::string> key, std::string_view needed_by,
                                     bool only_reports, Operator& next);

}  // namespace weir::operators
