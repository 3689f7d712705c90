#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/files/record_line.hpp"
#include "transport/files/routes.hpp"
#include "transport/files/source.hpp"
#include "transport/files/text_source.hpp"

namespace weir::files {
namespace {

using runtime::Topic;
using runtime::TopicId;

/// Skipped topics beyond these share one warning.
constexpr std::size_t max_topics_reported = 100;

struct Skipped {
  std::uint64_t count = 0;
  std::int64_t first_line = 0;

  void add(std::int64_t line) {
    if (count++ == 0) first_line = line;
  }
};

/// The records that the latest dead letters hold. Each query that rejects a record writes a letter, and
/// each would get the record once for every one of them.
class RecentLetters {
 public:
  /// False if the record is among them already.
  bool add(TopicId topic, const Record& record) {
    // The bytes count too, since the letters of two runs may name one place for different records.
    // A row's key does not: each stream makes its own from the row.
    const std::hash<Bytes> hash;
    const auto [place, is_new] =
        records_.emplace(topic, record.partition, record.offset, record.line, hash(record.file),
                         hash(record.is_row ? Bytes() : record.key), hash(record.value));
    if (!is_new) return false;
    by_age_.push_back(place);
    if (by_age_.size() > max_records) {
      records_.erase(by_age_.front());
      by_age_.pop_front();
    }
    return true;
  }

 private:
  static constexpr std::size_t max_records = 10'000;
  using Identity =
      std::tuple<TopicId, std::int32_t, std::int64_t, std::int64_t, std::size_t, std::size_t, std::size_t>;

  std::set<Identity> records_;
  std::deque<std::set<Identity>::const_iterator> by_age_;
};

class RecordSource final : public Source {
 public:
  RecordSource(const InputFile& file, const runtime::Topology& topology, std::vector<TopicId> fed_by_rows,
               Pass pass, RowForms& forms, std::atomic<std::uint64_t>* progress)
      : file_(file),
        topology_(topology),
        fed_by_rows_(std::move(fed_by_rows)),
        pass_(pass),
        forms_(forms),
        reader_(open_text(file.bytes(progress), file.name()), make_line_splitter(limits::json_bytes)) {}

  bool read(Batch& batch) override {
    batch.entries.clear();
    batch.rejections.clear();
    batch.arena.reset();
    if (!reader_.read(batch.chunk) || (file_.is_regular() && interrupted())) {
      if (pass_ != Pass::first && !is_silent_) report_skipped();
      return false;
    }
    for (const Row& row : batch.chunk.rows) {
      if (row.flaw != Flaw::none) {
        reject(row, fault_of(row, limits::json_bytes), batch);
      } else if (auto line = parse_record_line(row.text, parser_, forms_, batch.arena)) {
        add(*line, row.line, batch);
      } else {
        reject(row, {.message = "not a line of a record file: " + line.error()}, batch);
      }
    }
    return true;
  }

  [[nodiscard]] bool interrupted() const override { return reader_.interrupted(); }

  /// For a reading that comes before the one that counts.
  void silence() { is_silent_ = true; }

 private:
  void add(RecordLine& line, std::int64_t number, Batch& batch) {
    if (!line.replayable) return unreplayable_.add(number);
    const std::optional<TopicId> topic = topology_.find_topic(line.record.topic);
    if (!topic || !can_be_fed(topology_.topics[*topic]) || std::ranges::contains(fed_by_rows_, *topic)) {
      return skipped_topic(line.record.topic).add(number);
    }
    std::int64_t& next_offset = next_offsets_[{*topic, line.record.partition}];
    line.record.offset = line.offset.value_or(next_offset);
    if (line.is_dead_letter && line.offset && !recent_letters_.add(*topic, line.record))
      return repeated_letters_.add(number);
    next_offset = std::min(line.record.offset, INT64_MAX - 1) + 1;
    if (pass_ != Pass::whole && topology_.topics[*topic].loads_first != (pass_ == Pass::first)) return;
    if (line.record.value && line.record.value->size() > limits::record_bytes) {
      const Row row{.flaw = Flaw::too_large, .skipped_bytes = line.record.value->size()};
      batch.rejections.push_back(
          {.entry = batch.entries.size(), .fault = fault_of(row, limits::record_bytes)});
      line.record.value.reset();
      line.record.file = file_.path();
      line.record.line = number;
    }
    batch.entries.push_back({.topic = *topic, .record = line.record});
  }

  /// The line's own topic is not known, so its dead letter goes with those of the first input.
  void reject(const Row& row, Fault fault, Batch& batch) {
    if (pass_ == Pass::first) return;
    auto topic = std::ranges::find_if(topology_.topics, &Topic::is_input);
    if (topic == topology_.topics.end()) topic = std::ranges::find_if(topology_.topics, can_be_fed);
    if (topic == topology_.topics.end()) {
      throw RunError(fmt::format("{}, line {}: {}", file_.name(), row.line, fault.message));
    }
    const auto id = static_cast<TopicId>(topic - topology_.topics.begin());
    batch.rejections.push_back({.entry = batch.entries.size(), .fault = std::move(fault)});
    batch.entries.push_back({.topic = id,
                             .record = {.topic = topic->name,
                                        .offset = next_offsets_[{id, 0}],
                                        .value = row.text.empty() ? Bytes() : row.text,
                                        .file = file_.path(),
                                        .line = row.line}});
  }

  Skipped& skipped_topic(std::string_view name) {
    if (const auto known = skipped_topics_.find(name); known != skipped_topics_.end()) return known->second;
    return skipped_topics_.size() < max_topics_reported ? skipped_topics_[std::string(name)]
                                                        : further_topics_;
  }

  [[nodiscard]] std::string why_skipped(const std::string& name) const {
    std::vector<std::string> read;
    for (const Topic& topic : topology_.topics) {
      if (can_be_fed(topic)) read.push_back(topic.name);
    }
    if (std::ranges::contains(read, name)) return "which is read from its --input instead";
    const std::string hint = suggest(name, read);
    return "which the script does not read" + (hint.empty() ? "" : "; " + hint);
  }

  void report_skipped() const {
    const auto report = [&](const Skipped& skipped, std::string_view what) {
      if (skipped.count == 0) return;
      log::warn(fmt::format("{}: skipped {} (first on line {}) {}", file_.name(),
                            count_of(skipped.count, "record"), skipped.first_line, what));
    };
    report(unreplayable_, R"(marked "replayable": false)");
    report(repeated_letters_, "that an earlier dead letter had already fed");
    for (const auto& [name, skipped] : skipped_topics_) {
      report(skipped, fmt::format("of topic {}, {}", quote(name), why_skipped(name)));
    }
    report(further_topics_, "of further topics that the script does not read");
  }

  const InputFile& file_;
  const runtime::Topology& topology_;
  std::vector<TopicId> fed_by_rows_;
  Pass pass_;
  bool is_silent_ = false;
  RowForms& forms_;
  RowReader reader_;
  json::Parser parser_;
  std::map<std::pair<TopicId, std::int32_t>, std::int64_t> next_offsets_;
  RecentLetters recent_letters_;
  Skipped repeated_letters_;
  Skipped unreplayable_;
  std::map<std::string, Skipped, std::less<>> skipped_topics_;
  Skipped further_topics_;
};

}  // namespace

std::unique_ptr<Source> open_record_file(const InputFile& file, const runtime::Topology& topology,
                                         std::vector<TopicId> fed_by_rows, Pass pass, RowForms& forms,
                                         std::atomic<std::uint64_t>& progress) {
  return std::make_unique<RecordSource>(file, topology, std::move(fed_by_rows), pass, forms,
                                        pass == Pass::first ? nullptr : &progress);
}

void find_partitions(const InputFile& file, const runtime::Topology& topology,
                     std::vector<TopicId> fed_by_rows, runtime::LocalPartitions& partitions) {
  RowForms forms;
  RecordSource source(file, topology, std::move(fed_by_rows), Pass::whole, forms, nullptr);
  source.silence();
  for (Batch batch; source.read(batch);) {
    for (const Batch::Entry& entry : batch.entries) partitions.note(entry.topic, entry.record.partition);
  }
}

}  // namespace weir::files
