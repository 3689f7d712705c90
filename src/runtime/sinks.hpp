#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "formats/serde/serde.hpp"
#include "operators/operator.hpp"
#include "plan/plan.hpp"
#include "runtime/destination.hpp"
#include "runtime/output.hpp"

namespace weir::runtime {

/// In a row file, marks a row that stands for its key with a null value.
inline constexpr std::string_view deleted_field = "__deleted";

/// Where a task's sinks put the results of the record in hand.
struct Outlet {
  Output* output = nullptr;
};

/// The key is null if every column is.
[[nodiscard]] Verdict encode_key(formats::Encoder& encoder, std::span<const Value> columns, Bytes& out);

/// The last operator of a query: it encodes rows for the topic of `stream`.
std::unique_ptr<operators::Operator> make_topic_sink(const plan::Stream& stream, bool keeps_key_bytes,
                                                     const Destination& destination, Outlet& outlet);

/// The last operator of a bare SELECT.
std::unique_ptr<operators::Operator> make_console_sink(const formats::Layout& layout, StepId step,
                                                       Outlet& outlet);

}  // namespace weir::runtime
