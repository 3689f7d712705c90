#include "transport/files/target.hpp"

#include <fmt/format.h>

#include <cerrno>

#include "base/error.hpp"

namespace weir::files {
namespace {

namespace fs = std::filesystem;

/// As in Linux.
constexpr int max_link_hops = 40;

/// Unlike weakly_canonical alone, follows a link to a file that does not exist yet.
fs::path resolve(const Target& target) {
  std::error_code error;
  fs::path path = fs::absolute(target.path, error);
  for (int hops = 0; !error && hops < max_link_hops; ++hops) {
    path = fs::weakly_canonical(path, error);
    std::error_code not_a_link;
    const fs::path link = fs::read_symlink(path, not_a_link);
    if (!error && not_a_link) return path;
    path = path.parent_path() / link;
  }
  target.fail(error ? error.value() : ELOOP);
}

std::optional<struct stat> status_of(const fs::path& path, const Target& target) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) return status;
  if (errno != ENOENT) target.fail(errno);
  return std::nullopt;
}

}  // namespace

Target Target::locate(const fs::path& path) {
  if (path.empty()) throw UsageError("the name of an output file is empty");
  Target target{.path = path, .inherited = inherited_descriptor(path, STDOUT_FILENO)};
  if (target.inherited) {
    if (::fstat(*target.inherited, &target.status.emplace()) != 0) target.fail(errno);
    return target;
  }
  target.status = status_of(path, target);
  if (!target.status || S_ISREG(target.status->st_mode)) {
    target.resolved = resolve(target);
    // "missing/../in.jsonl" does not exist, yet names a file that does.
    target.status = status_of(target.resolved, target);
  }
  if (!path.has_filename() || (target.status && S_ISDIR(target.status->st_mode))) {
    throw RunError(fmt::format("cannot write {}: it is a folder, not a file", target.name()),
                   "name a file in it");
  }
  if (target.status && !S_ISREG(target.status->st_mode) && target.is_file()) {
    return locate(target.resolved);  // a device or a FIFO, reached in the same way
  }
  return target;
}

std::string Target::name() const { return inherited == STDOUT_FILENO ? "standard output" : path.string(); }

void Target::fail(int code) const {
  throw RunError(fmt::format("cannot write {}: {}", name(), describe_errno(code)));
}

}  // namespace weir::files
