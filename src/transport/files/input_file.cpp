#include "transport/files/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"

namespace weir::files {

class InputFile::Reader final : public ByteSource {
 public:
  Reader(const InputFile& file, std::atomic<std::uint64_t>* progress)
      : file_(file), progress_(progress), position_(file.start_) {
    if (!file.earlier_) return;
    ahead_ = file.earlier_->bytes;
    ended_ = file.earlier_->has_ended;
  }

  std::size_t read(std::span<char> room) override {
    if (!ahead_.empty()) {
      const std::size_t count = ahead_.copy(room.data(), room.size());
      ahead_.remove_prefix(count);
      return count;
    }
    while (!ended_) {
      if (file_.stop_()) {
        ended_ = interrupted_ = true;
      } else if (!paused()) {
        const ssize_t count = read_once(room);
        if (file_.kept_ && count >= 0) keep(room.first(static_cast<std::size_t>(count)));
        if (count > 0) return static_cast<std::size_t>(count);
        if (count < 0 && errno != EINTR && errno != EAGAIN) file_.fail(errno);
        ended_ = count == 0;
      } else if (file_.when_quiet_) {
        file_.when_quiet_();
      }
    }
    return 0;
  }

  [[nodiscard]] bool paused() override {
    if (ended_ || !ahead_.empty() || file_.is_regular()) return false;
    pollfd request{.fd = file_.descriptor_.get(), .events = POLLIN};
    return ::poll(&request, 1, stop_check_millis) <= 0;
  }

  [[nodiscard]] bool interrupted() const override { return interrupted_; }

 private:
  void keep(std::span<const char> bytes) const {
    file_.kept_->bytes.append(bytes.data(), bytes.size());
    file_.kept_->has_ended = bytes.empty();
  }

  ssize_t read_once(std::span<char> room) {
    if (!file_.is_regular()) return ::read(file_.descriptor_.get(), room.data(), room.size());
    const ssize_t count = ::pread(file_.descriptor_.get(), room.data(), room.size(), position_);
    if (count > 0) {
      position_ += count;
      if (progress_ != nullptr) *progress_ += static_cast<std::uint64_t>(count);
    }
    return count;
  }

  const InputFile& file_;
  std::atomic<std::uint64_t>* progress_;
  off_t position_;
  std::string_view ahead_;
  bool ended_ = false;
  bool interrupted_ = false;
};

InputFile::InputFile(const std::filesystem::path& path, StopCheck stop, std::shared_ptr<ReadAhead> ahead)
    : path_(path.string()), stop_(std::move(stop)), earlier_(std::move(ahead)) {
  std::optional<int> inherited = inherited_descriptor(path, STDIN_FILENO);
  is_standard_input_ = inherited == STDIN_FILENO;
  if (earlier_) inherited = earlier_->pipe.get();
  descriptor_ = Descriptor(inherited ? ::fcntl(*inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                     : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!descriptor_ || ::fstat(descriptor_.get(), &status_) != 0) fail(errno);
  if (S_ISDIR(status_.st_mode)) {
    throw RunError(fmt::format("cannot read {}: it is a folder, not a file", name()),
                   "name one file in it, or pipe them all in with cat and read \"-\"");
  }
  if (is_regular()) start_ = std::clamp<off_t>(::lseek(descriptor_.get(), 0, SEEK_CUR), 0, status_.st_size);
}

std::shared_ptr<ReadAhead> InputFile::keep_what_is_read() {
  kept_ = std::make_shared<ReadAhead>();
  kept_->pipe = Descriptor(::fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!kept_->pipe) fail(errno);
  return kept_;
}

std::uint64_t InputFile::size() const { return static_cast<std::uint64_t>(status_.st_size - start_); }

std::unique_ptr<ByteSource> InputFile::bytes(std::atomic<std::uint64_t>* progress) const {
  return std::make_unique<Reader>(*this, progress);
}

void InputFile::fail(int code) const {
  throw RunError(fmt::format("cannot read {}: {}", name(), describe_errno(code)));
}

}  // namespace weir::files
