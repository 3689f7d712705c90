#pragma once

#include <optional>

#include "weir/records.hpp"

namespace weir::library {

/// Reads a dead letter of either form. Empty if the message is none, as in a topic that is also a sink.
std::optional<v1::DeadLetter> read_dead_letter(const v1::Message& message);

}  // namespace weir::library
