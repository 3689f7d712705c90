#include <fmt/format.h>

#include <utility>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "transport/files/row_file.hpp"
#include "transport/files/source.hpp"

namespace weir::files {
namespace {

class RowSource final : public Source {
 public:
  RowSource(const InputFile& file, const runtime::Topic& topic, runtime::TopicId id, RowForms& forms,
            std::atomic<std::uint64_t>& progress)
      : file_(file),
        is_timed_by_arrival_(is_timed_by_arrival(file, topic)),
        next_{.topic = id, .record = {.topic = topic.name, .is_row = true, .file = file.path()}} {
    RowFile opened = open_rows(file, topic.rows, &progress);
    rows_ = std::move(opened.rows);
    if (opened.form) next_.record.form = forms.keep(std::move(*opened.form));
  }

  bool read(Batch& batch) override {
    batch.entries.clear();
    batch.rejections.clear();
    // Part of a row is worth keeping only if it cannot be read again.
    if (!rows_->read(batch.chunk) || (file_.is_regular() && interrupted())) return false;
    if (is_timed_by_arrival_) next_.record.timestamp = wall_clock_millis();
    std::int64_t offset = next_.record.offset;
    for (const Row& row : batch.chunk.rows) {
      Record& record = batch.entries.emplace_back(next_).record;
      record.offset = offset++;
      record.line = row.line;
      record.value = row.text;
      if (row.lacks_comma && !std::exchange(warned_of_comma_, true)) {
        log::warn(fmt::format("{} line {}: a comma is missing before this record; reading on", file_.name(),
                              row.line));
      }
      if (row.flaw != Flaw::none) reject(row, batch);
    }
    next_.record.offset = offset;
    return true;
  }

  [[nodiscard]] bool interrupted() const override { return rows_->interrupted(); }

 private:
  /// The row is that of the batch's last entry.
  static void reject(const Row& row, Batch& batch) {
    Record& record = batch.entries.back().record;
    if (row.text.empty()) record.value.reset();
    // These are not rows of the file's form, so a replay must not take them for some.
    if (row.flaw == Flaw::damaged_block || row.flaw == Flaw::before_header ||
        row.flaw == Flaw::repeated_header) {
      record.is_row = false;
      record.form = nullptr;
    }
    Fault fault = fault_of(row, limits::record_bytes);
    if (row.flaw == Flaw::damaged_block) fault.message = batch.chunk.damage;
    batch.rejections.push_back({.entry = batch.entries.size() - 1, .fault = std::move(fault)});
  }

  const InputFile& file_;
  bool is_timed_by_arrival_;
  std::unique_ptr<RowStream> rows_;
  Batch::Entry next_;
  bool warned_of_comma_ = false;
};

class LiteralSource final : public Source {
 public:
  LiteralSource(const runtime::Topic& topic, runtime::TopicId id) : topic_(topic), id_(id) {}

  bool read(Batch& batch) override {
    batch.entries.clear();
    batch.rejections.clear();
    for (; std::cmp_less(next_, topic_.literal_rows.size()); ++next_)
      batch.entries.push_back({.topic = id_, .record = {.topic = topic_.name, .offset = next_}});
    return !batch.entries.empty();
  }

  [[nodiscard]] bool interrupted() const override { return false; }

 private:
  const runtime::Topic& topic_;
  runtime::TopicId id_;
  std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_row_file(const InputFile& file, const runtime::Topology& topology,
                                      runtime::TopicId topic, RowForms& forms,
                                      std::atomic<std::uint64_t>& progress) {
  return std::make_unique<RowSource>(file, topology.topics[topic], topic, forms, progress);
}

std::unique_ptr<Source> open_literal_rows(const runtime::Topology& topology, runtime::TopicId topic) {
  return std::make_unique<LiteralSource>(topology.topics[topic], topic);
}

}  // namespace weir::files
