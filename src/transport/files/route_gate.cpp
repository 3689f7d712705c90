#include "transport/files/route_gate.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::files {
namespace {

/// For the standard streams, schemas, a registry's sockets and the like.
constexpr std::size_t spare_descriptors = 32;

/// Raises the process's limit on open files if need be. The usual one is 1,024, and can be raised.
bool allow_open_files(std::size_t count) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= count) return true;
  limit.rlim_cur = count;
  return ::setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

}  // namespace

bool RouteGate::may_share_file(runtime::TopicId a, runtime::TopicId b) const {
  return a == b || (!routes_.styles[a]->has_header() && !routes_.styles[b]->has_header());
}

std::expected<runtime::TopicRules, std::string> RouteGate::open(runtime::TopicId sink,
                                                                std::string_view name) {
  const bool needs_file = routes_.folder && routes_.find_routed(name) == nullptr;
  try {
    if (needs_file) guard_.check(routes_.default_route(sink, name));
  } catch (const Error& error) {
    return std::unexpected(error.what());
  }

  const std::scoped_lock lock(mutex_);
  if (const auto known = names_.find(name); known != names_.end()) {
    const bool has_file = routes_.styles[sink] && routes_.styles[known->second];
    if (!has_file || may_share_file(known->second, sink)) return {};
    return std::unexpected("another query routes rows to it, and they cannot share a CSV or Avro file");
  }
  if (names_.size() == limits::routed_topics) {
    return std::unexpected(fmt::format("the run has already routed records to {} topics, which is the limit",
                                       with_commas(limits::routed_topics)));
  }
  const std::size_t files = routes_.inputs.size() + routes_.outputs.size() + names_.size() + 1;
  if (needs_file && !allow_open_files(files + spare_descriptors))
    return std::unexpected("no more files can be open at once; raise the limit with ulimit -n");
  names_.emplace(name, sink);
  return {};
}

}  // namespace weir::files
