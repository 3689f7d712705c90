#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "transport/files/layout.hpp"
#include "transport/files/source.hpp"
#include "transport/files/text_source.hpp"

namespace weir::files {
namespace {

Layout layout_of(const InputFile& file, Lookahead& text) {
  const bool named_json = is_named_json(file.path());
  if (!file.is_regular()) return detect_layout(text, named_json, Sampling::keep);
  // An array on one line is known only from its end, so a second reading saves holding it.
  return detect_layout(*open_text(file.bytes(), file.name()), named_json, Sampling::consume);
}

RowReader open_rows(const InputFile& file, runtime::RowSyntax syntax, std::atomic<std::uint64_t>& progress) {
  std::unique_ptr<Lookahead> text = open_text(file.bytes(&progress), file.name());
  const Layout layout = syntax == runtime::RowSyntax::json ? layout_of(file, *text) : Layout::lines;
  return {std::move(text), layout == Layout::lines
                               ? make_line_splitter(limits::record_bytes)
                               : make_json_splitter(layout, limits::record_bytes, file.name())};
}

class RowSource final : public Source {
 public:
  RowSource(const InputFile& file, const runtime::Topic& topic, runtime::TopicId id,
            std::atomic<std::uint64_t>& progress)
      : file_(file),
        reader_(open_rows(file, topic.rows.syntax, progress)),
        next_{.topic = id, .record = {.topic = topic.name, .is_row = true, .file = file.path()}} {}

  bool read(Batch& batch) override {
    batch.entries.clear();
    batch.rejections.clear();
    // Part of a row is worth keeping only if it cannot be read again.
    if (!reader_.read(batch.chunk) || (file_.is_regular() && interrupted())) return false;
    if (file_.is_standard_input()) next_.record.timestamp = wall_clock_millis();
    std::int64_t offset = next_.record.offset;
    for (const Row& row : batch.chunk.rows) {
      Record& record = batch.entries.emplace_back(next_).record;
      record.offset = offset++;
      record.line = row.line;
      if (!row.text.empty()) record.value = row.text;
      if (row.lacks_comma && !std::exchange(warned_of_comma_, true)) {
        log::warn(fmt::format("{} line {}: a comma is missing before this record; reading on", file_.name(),
                              row.line));
      }
      if (row.flaw != Flaw::none) {
        batch.rejections.push_back(
            {.entry = batch.entries.size() - 1, .fault = fault_of(row, limits::record_bytes)});
      }
    }
    next_.record.offset = offset;
    return true;
  }

  [[nodiscard]] bool interrupted() const override { return reader_.interrupted(); }

 private:
  const InputFile& file_;
  RowReader reader_;
  Batch::Entry next_;
  bool warned_of_comma_ = false;
};

}  // namespace

std::unique_ptr<Source> open_row_file(const InputFile& file, const runtime::Topology& topology,
                                      runtime::TopicId topic, std::atomic<std::uint64_t>& progress) {
  return std::make_unique<RowSource>(file, topology.topics[topic], topic, progress);
}

}  // namespace weir::files
