#pragma once

#include <array>
#include <string_view>

// What a dead letter in the original form has after its record's own headers, in this order.

namespace weir::runtime {

inline constexpr auto connect_header_names = std::to_array<std::string_view>(
    {"__connect.errors.topic", "__connect.errors.partition", "__connect.errors.offset",
     "__connect.errors.connector.name", "__connect.errors.stage", "__connect.errors.exception.message"});

/// A JSON object of the letter's fields that a redrive needs and Kafka Connect has no header for. It is left
/// out if there are none.
inline constexpr std::string_view notes_header = "__weir.letter";

}  // namespace weir::runtime
