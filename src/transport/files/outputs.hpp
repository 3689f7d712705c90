#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "json/parser.hpp"
#include "runtime/output.hpp"
#include "transport/files/output_file.hpp"
#include "transport/files/routes.hpp"
#include "transport/files/row_writer.hpp"

namespace weir::files {

/// All the files that a run writes. One thread uses it at a time, and each call may throw RunError.
/// Destroying it discards the staged files that finish() did not put in place.
class Outputs {
 public:
  /// Opens the files, but for those of routed topics that the user did not name, and changes none of
  /// them yet. `routes` and `topology` must outlive this.
  Outputs(const Routes& routes, const runtime::Topology& topology, bool staged, StopCheck stop);

  void write(std::span<const runtime::OutputRecord> records);
  void flush();
  /// Completes every file, and only then puts the staged ones in place.
  void finish();
  /// After a failure: completes what it can of the files that are written in place.
  void abandon();

  [[nodiscard]] std::vector<WrittenFile> written() const;
  /// Whether the run has files to replace, and has replaced none.
  [[nodiscard]] bool left_files_unchanged() const;

 private:
  /// Where the records of a topic go.
  struct Outlet {
    RowWriter* writer = nullptr;
    /// The next in each partition of the capture, which the sinks that route to one topic share.
    std::map<std::int32_t, std::int64_t>* offsets = nullptr;
  };

  struct Listed {
    std::string topic;
    std::filesystem::path path;
    const OutputFile* file = nullptr;
    bool operator==(const Listed&) const = default;
  };

  /// `topic` is the one whose rows it takes, or none for the capture.
  RowWriter& open(const OutputRoute& route, std::optional<runtime::TopicId> topic);
  Outlet& routed_outlet(runtime::TopicId sink, std::string_view name);
  void begin();
  void capture(const runtime::OutputRecord& record, Outlet outlet);

  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  const Routes& routes_;
  const runtime::Topology& topology_;
  bool staged_;
  StopCheck stop_;
  NewFolders folders_;
  std::vector<std::unique_ptr<RowWriter>> writers_;
  std::vector<Listed> listing_;
  std::vector<Outlet> by_topic_;
  std::vector<ByName<Outlet>> routed_by_sink_;
  OutputFile* capture_ = nullptr;
  ByName<std::map<std::int32_t, std::int64_t>> capture_offsets_;
  json::Parser parser_;
  std::string line_;
  bool begun_ = false;
  bool publishing_ = false;
};

}  // namespace weir::files
