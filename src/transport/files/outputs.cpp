#include "transport/files/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "runtime/record_json.hpp"

namespace weir::files {

using runtime::TopicId;

Outputs::Outputs(const Routes& routes, const runtime::Topology& topology, bool staged, StopCheck stop)
    : routes_(routes),
      topology_(topology),
      staged_(staged),
      stop_(std::move(stop)),
      routed_by_sink_(topology.topics.size()) {
  for (const runtime::Topic& topic : topology.topics)
    by_topic_.push_back({.offsets = &capture_offsets_[topic.name]});
  for (const OutputRoute& route : routes.outputs) {
    RowWriter& writer = open(route, route.topic);
    if (!route.topic) {
      capture_ = &writer.file();
    } else if (!route.is_routed) {
      by_topic_[*route.topic].writer = &writer;
    }
  }
}

RowWriter& Outputs::open(const OutputRoute& route, std::optional<TopicId> topic) {
  const runtime::Topic::Rows no_rows;
  const runtime::Topic::Rows& rows = topic ? topology_.topics[*topic].rows : no_rows;
  const RowStyle style = topic ? *routes_.styles[*topic] : RowStyle();
  // Topics that share a stream share its buffer, which keeps their lines whole and in order.
  auto writer = std::ranges::find_if(
      writers_, [&](const auto& other) { return route.target.is(other->file().target()); });
  if (writer == writers_.end()) {
    const OutputFile::Mode mode{.staged = staged_,
                                .only_if_needed = route.is_default && !topology_.topics[*topic].is_sink};
    auto file = std::make_unique<OutputFile>(route.target, mode, folders_, stop_);
    writer = writers_.insert(writer, std::make_unique<RowWriter>(std::move(file), style, rows));
    if (begun_) (*writer)->begin();
  } else if (!(*writer)->accepts(style, rows)) {
    throw RunError(fmt::format("cannot write {}: it would hold rows with different columns or syntax",
                               route.target.name()),
                   "write JSON lines, or use --capture");
  }
  Listed listed{.topic = route.name, .path = route.target.path, .file = &(*writer)->file()};
  if (!std::ranges::contains(listing_, listed)) listing_.push_back(std::move(listed));
  return **writer;
}

Outputs::Outlet& Outputs::routed_outlet(TopicId sink, std::string_view name) {
  ByName<Outlet>& outlets = routed_by_sink_[sink];
  if (const auto known = outlets.find(name); known != outlets.end()) return known->second;
  Outlet outlet{.offsets = &capture_offsets_[std::string(name)]};
  if (const OutputRoute* route = routes_.find_routed(name)) {
    outlet.writer = &open(*route, sink);
  } else if (routes_.folder) {
    outlet.writer = &open(routes_.default_route(sink, name), sink);
  }
  return outlets.emplace(name, outlet).first->second;
}

void Outputs::begin() {
  if (std::exchange(begun_, true)) return;
  for (const auto& writer : writers_) writer->begin();
}

void Outputs::write(std::span<const runtime::OutputRecord> records) {
  begin();
  for (const runtime::OutputRecord& record : records) {
    const Outlet outlet =
        record.routed_to.empty() ? by_topic_[record.topic] : routed_outlet(record.topic, record.routed_to);
    if (outlet.writer != nullptr) outlet.writer->write(record.row, parser_);
    if (capture_ != nullptr) capture(record, outlet);
  }
}

void Outputs::capture(const runtime::OutputRecord& record, Outlet outlet) {
  const std::string_view own_name = topology_.topics[record.topic].name;
  line_ = '{';
  runtime::append_record_members(line_,
                                 {.topic = record.routed_to.empty() ? own_name : record.routed_to,
                                  .partition = record.source_partition,
                                  .offset = (*outlet.offsets)[record.source_partition]++,
                                  .timestamp = record.timestamp ? *record.timestamp : wall_clock_millis(),
                                  .key = record.key,
                                  .value = record.value,
                                  .headers = record.headers});
  line_ += '}';
  capture_->write_line(line_);
}

void Outputs::flush() {
  for (const auto& writer : writers_) {
    if (!writer->file().is_staged()) writer->flush();
  }
}

void Outputs::finish() {
  begin();
  std::uint64_t uneven_rows = 0;
  for (const auto& writer : writers_) {
    writer->close();
    uneven_rows += writer->uneven_rows();
  }
  publishing_ = true;
  for (const auto& writer : writers_) writer->file().publish();
  if (uneven_rows == 0) return;
  log::warn(
      fmt::format("{} written as an empty line or as several, and would not read back the same; "
                  "--capture keeps records whole",
                  count_of(uneven_rows, "row")));
}

void Outputs::abandon() {
  if (!begun_) return;
  for (const auto& writer : writers_) {
    if (writer->file().is_staged() || !writer->file().is_sound()) continue;
    try {
      writer->close();
    } catch (const OutputClosed&) {
      continue;
    } catch (const RunError& error) {
      log::warn(error.what());  // the first failure is the one that ends the run
    }
  }
}

std::vector<WrittenFile> Outputs::written() const {
  std::vector<WrittenFile> written;
  for (const Listed& listed : listing_) {
    if (listed.file->is_in_place()) written.push_back({.topic = listed.topic, .path = listed.path});
  }
  return written;
}

bool Outputs::left_files_unchanged() const {
  return !publishing_ &&
         std::ranges::any_of(writers_, [](const auto& writer) { return writer->file().is_staged(); });
}

}  // namespace weir::files
