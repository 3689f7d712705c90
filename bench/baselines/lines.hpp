// What every baseline shares: lines in, results and rejects out, all through large buffers.
#pragma once

#include <simdjson.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace baseline {

/// Large enough to make system calls rare, small enough to stay in the processor's cache.
inline constexpr std::size_t buffer_bytes = 128 * 1024;

class File {
 public:
  File(const char* path, const char* mode) : path_(path), file_(std::fopen(path, mode)) {
    if (!file_) fail();
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);  // callers buffer, so stdio would only copy
  }

  std::size_t read(char* into, std::size_t room) {
    const std::size_t got = std::fread(into, 1, room, file_.get());
    if (std::ferror(file_.get()) != 0) fail();
    return got;
  }

  void write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail() const { throw std::system_error(errno, std::generic_category(), path_); }

  const char* path_;
  std::unique_ptr<std::FILE, Close> file_;
};

class Output {
 public:
  explicit Output(const char* path) : file_(path, "wb") { buffer_.reserve(2 * buffer_bytes); }

  template <class... Parts>
  void write_line(const Parts&... parts) {
    (buffer_.append(parts), ...);
    buffer_.push_back('\n');
    if (buffer_.size() >= buffer_bytes) flush();
  }

  void flush() {
    file_.write(buffer_);
    buffer_.clear();
  }

 private:
  File file_;
  std::string buffer_;
};

/// Calls `visit` with each line that is not empty. The line has simdjson's padding behind it, so it
/// is parsed where it lies.
template <class Visit>
void for_each_line(File& input, Visit visit) {
  std::vector<char> buffer(buffer_bytes + simdjson::SIMDJSON_PADDING);
  std::size_t kept = 0;
  while (const std::size_t got =
             input.read(&buffer[kept], buffer.size() - simdjson::SIMDJSON_PADDING - kept)) {
    std::string_view rest(buffer.data(), kept + got);
    for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      if (end > 0) visit(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    kept = rest.size();
    std::memmove(buffer.data(), rest.data(), kept);
    if (kept + simdjson::SIMDJSON_PADDING == buffer.size()) buffer.resize(2 * buffer.size());
  }
  if (kept > 0) visit(std::string_view(buffer.data(), kept));
}

/// The whole of main(). Each input has its own `process(line, results)`, which returns null, or why it
/// rejects the line.
///
/// Lines are parsed one by one because simdjson's document streams cannot go on after a line that
/// is cut short.
template <class... Process>
int run(int argc, char** argv, Process... processes) try {
  if (argc != 3 + static_cast<int>(sizeof...(Process))) {
    std::fprintf(stderr, "usage: %s INPUT... RESULTS REJECTS\n", argv[0]);
    return 2;
  }
  Output results(argv[argc - 2]);
  Output rejects(argv[argc - 1]);
  simdjson::builder::string_builder reject;
  const auto read = [&](const char* path, auto& process) {
    File input(path, "rb");
    for_each_line(input, [&](std::string_view line) {
      const char* reason = process(line, results);
      if (reason == nullptr) return;
      reject.clear();
      reject.escape_and_append_with_quotes(std::string_view(reason));
      reject.append_raw(R"(,"payload":)");
      reject.escape_and_append_with_quotes(line);
      rejects.write_line(R"({"error":)", reject.view().value(), "}");
    });
  };
  int next = 1;
  (read(argv[next++], processes), ...);
  results.flush();
  rejects.flush();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace baseline
