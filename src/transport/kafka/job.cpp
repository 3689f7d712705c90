#include "transport/kafka/job.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::kafka {

void Job::tolerate(std::string_view action, const Failure& failure) const {
  if (failure.is_permanent()) throw RunError(fmt::format("cannot {}: {}", action, printable(failure.text)));
  diagnostics.warn(action, fmt::format("waiting to {}: {}", action, failure.text));
}

}  // namespace weir::kafka
