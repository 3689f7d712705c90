#pragma once

#include <cstdint>

#include "base/fault.hpp"
#include "runtime/output.hpp"
#include "runtime/wiring.hpp"

namespace weir::runtime {

/// As TopicRules::max_record_bytes counts it.
std::size_t size_of(const OutputRecord& record);

bool accepts_size(const TopicRules& rules, const OutputRecord& record);
bool accepts_timestamp(const TopicRules& rules, std::int64_t timestamp);

/// The `produce` fault for a record that `topic` would refuse.
Verdict find_refusal(const TopicRules& rules, std::string_view topic, const OutputRecord& record);

}  // namespace weir::runtime
