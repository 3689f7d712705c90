#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/fault.hpp"
#include "base/record.hpp"
#include "infer/declaration.hpp"
#include "infer/file_sample.hpp"
#include "transport/files/file_transport.hpp"

namespace weir::cli {

/// A file that `weir query` reads, and the stream that stands for it.
class QueryInput {
 public:
  /// Samples the file. Its topic is one that is not in `topics`, and is added to them. Throws RunError.
  QueryInput(const std::string& path, std::optional<std::uint64_t> sample_rows,
             std::set<std::string>& topics);

  /// Throws UsageError unless it is a length of time, such as `5 SECONDS`.
  void allow_lateness(const std::string& length);
  [[nodiscard]] const infer::Declaration& stream() const { return stream_; }
  [[nodiscard]] std::string name() const { return path_ == "-" ? "standard input" : path_; }
  [[nodiscard]] files::TopicFile file() const;
  [[nodiscard]] bool is_sampled_whole() const { return sample_.is_whole(); }

  /// Makes a column the rows' event time, unless they have one. False if the file has no column of that name.
  /// Throws UsageError if it cannot hold a time.
  bool offer_time_column(const std::string& column);
  /// Whether its rows have an event time, or arrive in time.
  [[nodiscard]] bool has_times() const;

  /// Warns of the fields that the query cannot reach, or does not reach as it is written.
  void warn(std::string_view query) const;
  /// After an error: says why the columns that the query names are STRING.
  void explain(std::string_view query) const;
  /// For each row of the file, in order. Of those after the sample, it warns of new fields and refuses
  /// numbers that their column would change.
  Verdict screen(const Record& record);

 private:
  void warn_of_new_field(const std::string& field, std::int64_t line);

  std::string path_;
  infer::FileSample sample_;
  infer::Declaration stream_;
  std::set<std::string> new_fields_;
};

}  // namespace weir::cli
