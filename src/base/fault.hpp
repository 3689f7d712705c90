#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

/// Where a record failed: the `stage` of its dead letter.
enum class FaultStage : std::uint8_t {
  decode,
  validate,
  type,
  time,
  late,
  key,
  expression,
  pattern,
  encode,
  produce,
};

inline constexpr std::array<std::string_view, 10> fault_stage_names = {
    "decode", "validate", "type", "time", "late", "key", "expression", "pattern", "encode", "produce"};

inline std::string_view name_of(FaultStage stage) {
  return fault_stage_names[static_cast<std::size_t>(stage)];
}

/// Why one record cannot go on.
struct Fault {
  FaultStage stage = FaultStage::decode;
  std::string message;
  std::string path;     ///< JSON pointer to the place in the value; empty for the whole of it.
  std::string keyword;  ///< The JSON Schema keyword that failed, if one did.
};

/// Empty when all went well.
using Verdict = std::optional<Fault>;

}  // namespace weir
