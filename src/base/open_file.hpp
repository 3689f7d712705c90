#pragma once

#include <cstdio>
#include <memory>

namespace weir {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// For a file whose closing cannot lose anything.
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

}  // namespace weir
