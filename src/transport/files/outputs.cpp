#include "transport/files/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "runtime/record_json.hpp"

namespace weir::files {
namespace {

/// In valid JSON a line break can only be white space between tokens.
void join_lines(std::string_view json, std::string& out) {
  out.clear();
  while (!json.empty()) {
    std::string_view line = json.substr(0, json.find('\n'));
    json.remove_prefix(std::min(json.find_first_not_of(" \t\r\n", line.size()), json.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    out += line;
  }
}

}  // namespace

Outputs::Outputs(std::span<const OutputRoute> routes, const runtime::Topology& topology, bool staged,
                 const StopCheck& stop)
    : routes_(routes), topology_(topology), by_topic_(topology.topics.size()) {
  for (const OutputRoute& route : routes) {
    // Topics that share a stream share its buffer, which keeps their lines whole and in order.
    auto file =
        std::ranges::find_if(files_, [&](const auto& open) { return open->target().is(route.target); });
    if (file == files_.end()) {
      const OutputFile::Mode mode{
          .staged = staged, .only_if_needed = route.is_default && !topology.topics[*route.topic].is_sink};
      file = files_.insert(file, std::make_unique<OutputFile>(route.target, mode, folders_, stop));
    }
    by_route_.push_back(file->get());
    (route.topic ? by_topic_[*route.topic] : capture_) = file->get();
  }
}

void Outputs::begin() {
  if (std::exchange(begun_, true)) return;
  for (const auto& file : files_) file->begin();
}

void Outputs::write(std::span<const runtime::OutputRecord> records) {
  begin();
  for (const runtime::OutputRecord& record : records) {
    if (OutputFile* file = by_topic_[record.topic]) write_row(*file, record.row);
    if (capture_ != nullptr) capture(record);
  }
}

void Outputs::write_row(OutputFile& file, std::string_view row) {
  const bool spans_lines = row.contains('\n');
  if (spans_lines && parser_.parse(row)) {
    join_lines(row, line_);
    row = line_;
  } else if (spans_lines || row.empty()) {
    ++uneven_rows_;
  }
  file.write_line(row);
}

void Outputs::capture(const runtime::OutputRecord& record) {
  line_ = '{';
  runtime::append_record_members(line_,
                                 {.topic = topology_.topics[record.topic].name,
                                  .partition = record.source_partition,
                                  .offset = capture_offsets_[{record.topic, record.source_partition}]++,
                                  .timestamp = record.timestamp ? *record.timestamp : wall_clock_millis(),
                                  .key = record.key,
                                  .value = record.value,
                                  .headers = record.headers});
  line_ += '}';
  capture_->write_line(line_);
}

void Outputs::flush() {
  for (const auto& file : files_) {
    if (!file->is_staged()) file->flush();
  }
}

void Outputs::finish() {
  begin();
  for (const auto& file : files_) file->close();
  publishing_ = true;
  for (const auto& file : files_) file->publish();
  if (uneven_rows_ == 0) return;
  log::warn(
      fmt::format("{} written as an empty line or as several, and would not read back the same; "
                  "--capture keeps records whole",
                  count_of(uneven_rows_, "row")));
}

void Outputs::abandon() {
  if (!begun_) return;
  for (const auto& file : files_) {
    if (file->is_staged() || !file->is_sound()) continue;
    try {
      file->close();
    } catch (const OutputClosed&) {
      continue;
    } catch (const RunError& error) {
      log::warn(error.what());  // the first failure is the one that ends the run
    }
  }
}

std::vector<WrittenFile> Outputs::written() const {
  std::vector<WrittenFile> written;
  for (std::size_t i = 0; i < routes_.size(); ++i) {
    const OutputRoute& route = routes_[i];
    if (!by_route_[i]->is_in_place()) continue;
    written.push_back(
        {.topic = route.topic ? topology_.topics[*route.topic].name : "", .path = route.target.path});
  }
  return written;
}

bool Outputs::left_files_unchanged() const {
  return !publishing_ && std::ranges::any_of(files_, [](const auto& file) { return file->is_staged(); });
}

}  // namespace weir::files
