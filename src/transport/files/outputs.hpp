#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "json/parser.hpp"
#include "runtime/output.hpp"
#include "transport/files/output_file.hpp"
#include "transport/files/routes.hpp"

namespace weir::files {

/// All the files that a run writes. One thread uses it at a time, and each call may throw RunError.
/// Destroying it discards the staged files that finish() did not put in place.
class Outputs {
 public:
  /// Opens the files and changes none of them yet. `routes` and `topology` must outlive this.
  Outputs(std::span<const OutputRoute> routes, const runtime::Topology& topology, bool staged,
          const StopCheck& stop);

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
  void begin();
  void write_row(OutputFile& file, std::string_view row);
  void capture(const runtime::OutputRecord& record);

  std::span<const OutputRoute> routes_;
  const runtime::Topology& topology_;
  NewFolders folders_;
  std::vector<std::unique_ptr<OutputFile>> files_;
  std::vector<OutputFile*> by_route_;
  std::vector<OutputFile*> by_topic_;
  OutputFile* capture_ = nullptr;
  std::map<std::pair<runtime::TopicId, std::int32_t>, std::int64_t> capture_offsets_;
  json::Parser parser_;
  std::string line_;
  std::uint64_t uneven_rows_ = 0;
  bool begun_ = false;
  bool publishing_ = false;
};

}  // namespace weir::files
