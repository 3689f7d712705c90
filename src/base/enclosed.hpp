#pragma once

#include <string>
#include <string_view>

namespace weir {

/// Between two marks, with each mark inside it doubled, as SQL writes names and strings.
inline std::string enclosed(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

}  // namespace weir
