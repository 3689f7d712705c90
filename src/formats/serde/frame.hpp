#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fault.hpp"
#include "formats/common/layout.hpp"
#include "formats/common/payload.hpp"

namespace weir::formats {

/// What names a writer's schema: byte 0 and an id, or byte 1 and a GUID, and for Protobuf the indexes of
/// a message. It stands before the data, or in a header. No frame is the start of another.
struct Frame {
  std::string_view bytes;
  std::int32_t id = 0;
  std::string_view guid;           ///< Empty if there is an id.
  std::vector<std::int32_t> path;  ///< Kept from one record to the next, for its memory.

  /// From the payload's header if it has one, else from its start.
  [[nodiscard]] Verdict read(const Payload& payload, Format format);
  /// The id or the GUID, for messages.
  [[nodiscard]] std::string name() const;
};

/// `path` is empty unless the schema is Protobuf.
std::string write_frame(std::int32_t id, std::span<const std::int32_t> path);

bool looks_like_json(std::string_view bytes);
bool looks_framed(std::string_view bytes);

}  // namespace weir::formats
