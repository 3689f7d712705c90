#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

/// The part of the log that only commands and clients need.
namespace weir::log {

/// A longer message loses its middle.
inline constexpr std::size_t message_bytes = 4096;
inline constexpr std::size_t error_bytes = 65'536;
/// Masking a shorter secret in weir's own words would garble them, and so give it away.
inline constexpr std::size_t least_hidden_bytes = 8;

enum class Level : std::uint8_t { debug, info, warning, error };

/// A line that the user has asked for. It is never left out.
void debug(std::string_view message);

/// Writes a JSON line that is never left out, for what is said once in a run.
/// `members` follow the message, each with a comma in front.
void write_json(Level level, std::string_view message, std::string_view members);
/// Any bytes as a JSON string, in the form that the log shows them.
[[nodiscard]] std::string json_string(std::string_view text);

/// From now on, no line shows this.
void hide(std::string_view secret);
/// Replaces each `secret` in `text`.
void mask(std::string& text, std::string_view secret);

/// Says how many lines were left out, if a flood has ended with no line after it.
void catch_up();
/// Says so at once, since the process is about to end.
void finish();

}  // namespace weir::log
