#include "transport/files/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cerrno>
#include <cstdio>
#include <ranges>

#include "base/error.hpp"
#include "transport/files/file_transport.hpp"

namespace weir::files {
namespace {

namespace fs = std::filesystem;

/// Less the umask.
constexpr mode_t new_file_mode = 0666;
constexpr mode_t new_folder_mode = 0777;

std::string path_of(const Descriptor& descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor.get());
}

/// A file with no name, which a killed process cannot leave behind. None where it could not be named later.
Descriptor open_unnamed(const fs::path& folder, mode_t mode) {
  Descriptor file(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  if (!file || ::access(path_of(file).c_str(), F_OK) != 0) return {};
  return file;
}

}  // namespace

NewFolders::~NewFolders() {
  for (const fs::path& folder : std::views::reverse(made_)) ::rmdir(folder.c_str());
}

void NewFolders::ensure(const fs::path& folder) {
  if (::access(folder.c_str(), F_OK) == 0) return;
  if (folder.has_relative_path()) ensure(folder.parent_path());
  if (::mkdir(folder.c_str(), new_folder_mode) == 0) {
    made_.push_back(folder);
  } else if (const int code = errno; code != EEXIST) {
    throw RunError(fmt::format("cannot create the folder {}: {}", folder.string(), describe_errno(code)));
  }
}

OutputFile::OutputFile(Target target, Mode mode, NewFolders& folders, StopCheck stop)
    : target_(std::move(target)), mode_(mode), folders_(folders), stop_(std::move(stop)) {
  std::error_code absent;
  mode_.staged = mode.staged && target_.is_file();
  // A link or a device is someone's arrangement, not a leftover.
  mode_.only_if_needed = mode.only_if_needed && target_.is_file() && !fs::is_symlink(target_.path, absent);
  // Replacing a file needs no permission to write to it, but its owner would expect so.
  if (target_.is_file() && target_.status && ::access(target_.resolved.c_str(), W_OK) != 0)
    target_.fail(errno);
  if (const auto compression = compression_of_name(target_.path))
    compressor_ = Compressor::create(*compression);
  if (!mode_.only_if_needed) open();
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::open() {
  if (target_.is_file()) folders_.ensure(target_.resolved.parent_path());
  if (!target_.is_file()) {
    open_stream();
  } else if (mode_.staged) {
    open_staged();
  } else {
    descriptor_ = Descriptor(::open(target_.resolved.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, new_file_mode));
    if (!descriptor_) target_.fail(errno);
    if (!begun_ && !target_.status) temporary_ = target_.resolved;
  }
  opened_ = true;
}

void OutputFile::open_stream() {
  if (target_.inherited) {
    descriptor_ = Descriptor(::fcntl(*target_.inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!descriptor_) target_.fail(errno);
    return;
  }
  // A FIFO gives ENXIO until it has a reader.
  while (!(descriptor_ =
               Descriptor(::open(target_.path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)))) {
    if (errno != ENXIO || !S_ISFIFO(target_.status->st_mode)) target_.fail(errno);
    if (stop_()) throw RunError(fmt::format("stopped while waiting for a reader of {}", target_.name()));
    ::poll(nullptr, 0, stop_check_millis);
  }
}

void OutputFile::open_staged() {
  const mode_t mode = target_.status ? target_.status->st_mode & ACCESSPERMS : new_file_mode;
  descriptor_ = open_unnamed(target_.resolved.parent_path(), mode);
  if (!descriptor_) {
    name_temporary([&](const char* name) {
      descriptor_ = Descriptor(::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
      return static_cast<bool>(descriptor_);
    });
  }
  if (!target_.status) return;
  // As far as the user's rights and the file system allow.
  if (::fchown(descriptor_.get(), target_.status->st_uid, target_.status->st_gid) != 0) {
    std::ignore = ::fchown(descriptor_.get(), static_cast<uid_t>(-1), target_.status->st_gid);
  }
  ::fchmod(descriptor_.get(), mode);
}

void OutputFile::name_temporary(const std::function<bool(const char*)>& create) {
  for (int attempt = 0;; ++attempt) {
    fs::path name = target_.resolved.parent_path() / fmt::format(".weir-{}-{}.tmp", ::getpid(), attempt);
    if (create(name.c_str())) {
      temporary_ = std::move(name);
      return;
    }
    if (const int code = errno; code != EEXIST) {
      throw RunError(fmt::format("cannot write {}: cannot create a file in {}: {}", target_.name(),
                                 name.parent_path().string(), describe_errno(code)));
    }
  }
}

void OutputFile::begin() {
  if (!mode_.staged && target_.is_file()) {
    if (!opened_) remove_stale();
    if (opened_ && ::ftruncate(descriptor_.get(), 0) != 0) target_.fail(errno);
    temporary_.clear();
  }
  begun_ = true;
}

void OutputFile::remove_stale() const {
  if (target_.status && ::unlink(target_.resolved.c_str()) != 0 && errno != ENOENT) target_.fail(errno);
}

void OutputFile::write(std::string_view bytes) {
  buffer_.append(bytes);
  if (buffer_.size() < chunk_bytes) return;
  send(buffer_, Flush::none);
  buffer_.clear();
}

void OutputFile::write_long(std::string_view line) {
  if (line.size() < chunk_bytes) {
    buffer_.append(line).push_back('\n');
    send(buffer_, Flush::none);
  } else {
    send(buffer_, Flush::none);
    send(line, Flush::none);
    send("\n", Flush::none);
  }
  buffer_.clear();
}

void OutputFile::flush() {
  if (buffer_.empty() && !unflushed_) return;
  send(buffer_, Flush::so_far);
  buffer_.clear();
}

void OutputFile::send(std::string_view bytes, Flush flush) {
  sound_ = false;
  if (!opened_) open();
  if (compressor_) {
    compressed_.clear();
    compressor_->compress(bytes, flush, compressed_);
    unflushed_ = flush == Flush::none;
    bytes = compressed_;
  }
  failed_ = true;  // unless the write returns
  write_all(bytes);
  failed_ = false;
  sound_ = flush != Flush::end;
}

void OutputFile::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd request{.fd = descriptor_.get(), .events = POLLOUT};
      ::poll(&request, 1, -1);
    } else if (errno == EPIPE && target_.inherited == STDOUT_FILENO) {
      throw OutputClosed();
    } else if (errno != EINTR) {
      target_.fail(errno);
    }
  }
}

void OutputFile::close() {
  if (!opened_ && buffer_.empty()) return;
  send(buffer_, Flush::end);
  if (mode_.staged && temporary_.empty()) {
    const std::string unnamed = path_of(descriptor_);
    name_temporary([&](const char* name) {
      return ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (!descriptor_.close()) target_.fail(errno);
}

void OutputFile::publish() {
  if (!mode_.staged) return;
  if (!opened_) return remove_stale();
  if (std::rename(temporary_.c_str(), target_.resolved.c_str()) != 0) target_.fail(errno);
  temporary_.clear();
  published_ = true;
}

}  // namespace weir::files
