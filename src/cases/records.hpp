#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cases/case_registry.hpp"
#include "cases/wire.hpp"
#include "plan/plan.hpp"
#include "runtime/pipeline.hpp"
#include "transport/memory/memory_transport.hpp"
#include "types/row.hpp"

/// The records of a case. All of these throw UsageError at a mistake in one.
namespace weir::cases {

using Headers = std::vector<std::pair<std::string, OwnedBytes>>;

Headers headers_in(const Datum& record);

struct KeyWindow {
  Window bounds;
  bool is_session = false;
};

std::optional<KeyWindow> window_in(const Datum& record);

/// The stream of that name, as it is spelled or in upper case. A dropped one is not found.
const plan::Stream* find_stream(const plan::Plan& plan, const std::string& name);

/// The stream whose formats a record on this topic has: the one that the record names, else the
/// first on the topic. Null if the topic has none.
const plan::Stream* stream_for(const Datum& record, const plan::Plan& plan, std::string_view topic);

/// Every topic that the script names.
std::vector<std::string> topics_of(const runtime::Pipeline& pipeline);

std::vector<memory::Message> inputs_of(const Datum& body, const runtime::Pipeline& pipeline,
                                       CaseRegistry& schemas);

}  // namespace weir::cases
