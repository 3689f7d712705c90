#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "runtime/transport.hpp"

namespace weir::files {

struct ReadAhead;

/// A row file for a topic. The path "-" is standard input or output.
struct TopicFile {
  std::string topic;
  std::filesystem::path path;
  /// For an input that is a pipe and has been sampled.
  std::shared_ptr<ReadAhead> read_ahead;
};

struct Options {
  std::vector<TopicFile> inputs;
  std::vector<TopicFile> outputs;
  /// For written topics without an output. Defaults to "out", or to nowhere with `capture`.
  std::optional<std::filesystem::path> output_dir;
  /// Record files.
  std::optional<std::filesystem::path> replay;
  std::optional<std::filesystem::path> capture;
  /// How the input ends, unless the run is asked to stop: that leaves open what is open.
  runtime::Ending ending = runtime::Ending::close;
  /// Rows without a time of their own are at time 0 even for a window or a timed join, which else refuses
  /// them.
  bool allows_untimed_rows = false;
  /// Files that no output may replace, besides the inputs: the script and its schemas.
  std::vector<std::filesystem::path> protected_files;

  // Each of these may be empty, and is called in the order of the input, by one thread at a time.
  /// Sees each record that could be read, and may make a dead letter of it.
  std::function<Verdict(const Record&)> screen;
  /// Sees each record that is written.
  std::function<void(const runtime::OutputRecord&)> watch;
};

/// Whoever read standard output has gone, as `head` does. The run is not complete, and there is
/// nothing to tell the user.
class OutputClosed : public RunError {
 public:
  OutputClosed() : RunError("standard output was closed before the run was complete") {}
};

/// Something that a run wrote, for the closing summary.
struct WrittenFile {
  std::string topic;  ///< Empty for the capture.
  std::filesystem::path path;
};

/// Runs a pipeline on row files or record files.
///
/// When every input is a regular file, outputs that are regular files take their place only once all
/// are complete, and a request to stop is a RunError. Otherwise outputs are written as they come.
class FileTransport final : public runtime::Transport {
 public:
  explicit FileTransport(Options options) : options_(std::move(options)) {}

  void run(const runtime::Pipeline& pipeline, runtime::Run& run) override;

  /// The files that run() left in place, whether it returned or threw.
  [[nodiscard]] const std::vector<WrittenFile>& written() const { return written_; }

 private:
  Options options_;
  std::vector<WrittenFile> written_;
};

}  // namespace weir::files
