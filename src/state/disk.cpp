#include "state/disk.hpp"

#include <fmt/format.h>

#include "state/storage.hpp"

namespace weir::state {

void fail_as_corrupt(Disk& disk, std::string_view cause) {
  disk.mark_corrupt();
  throw CorruptState(fmt::format("{} is corrupt: {}", disk.describe(), cause),
                     "start weir again, and it rebuilds the state");
}

std::string end_of_prefix(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
  return end;
}

}  // namespace weir::state
