#include "state/folder.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace weir::state {
namespace {

namespace fs = std::filesystem;

// RocksDB's own lock would not cover emptying the folder.
constexpr std::string_view lock_name = "weir.lock";
constexpr std::string_view mark_name = "weir.corrupt";

[[noreturn]] void fail(const fs::path& folder, int code) {
  throw RunError(fmt::format("cannot use the state folder {}: {}", folder.string(), describe_errno(code)));
}

}  // namespace

Folder::Folder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) fail(path_, error.value());
  lock_.reset(std::fopen((path_ / lock_name).c_str(), "ae"));
  if (!lock_) fail(path_, errno);
  if (::flock(::fileno(lock_.get()), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) fail(path_, errno);
  throw RunError(fmt::format("the state folder {} is in use by another process", path_.string()),
                 "give each process its own --state-dir");
}

Folder::Folder() {
  const char* variable = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): weir sets no variable
  const fs::path parent = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  std::string name = (parent / "weir-state-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    const std::string cause = describe_errno(errno);
    throw RunError(
        fmt::format("cannot make a folder in {} for state that outgrows memory: {}", parent.string(), cause),
        "set TMPDIR to a folder with room, or raise --memory");
  }
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  if (!lock_) fs::remove_all(path_, ignored);
}

bool Folder::has_data() const {
  std::error_code error;
  for (fs::directory_iterator at(database(), error); at != fs::directory_iterator(); at.increment(error)) {
    if (at->path().extension() == ".sst" || at->path().extension() == ".log") return true;
  }
  return error == std::errc::not_a_directory;
}

void Folder::mark_corrupt() const {
  // If even this fails, the next run meets the same corruption and tries again.
  const OpenFile mark(std::fopen((path_ / mark_name).c_str(), "we"));
}

bool Folder::is_marked_corrupt() const {
  std::error_code ignored;
  return fs::exists(path_ / mark_name, ignored);
}

void Folder::discard_state() const {
  // The mark comes first and goes last, so that work which is cut short is taken up again.
  mark_corrupt();
  std::error_code error;
  fs::remove_all(database(), error);
  if (!error) fs::remove(path_ / mark_name, error);
  if (error) fail(path_, error.value());
}

}  // namespace weir::state
