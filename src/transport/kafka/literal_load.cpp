#include <fmt/format.h>

#include <utility>
#include <vector>

#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/load.hpp"

namespace weir::kafka {
namespace {

/// Each row has a bookmark of its own, so that rows can be added, removed and moved in the script.
class LiteralLoad final : public Load {
 public:
  LiteralLoad(const runtime::Topic& topic, runtime::TopicId id, LoadIdentity identity)
      : id_(id), identity_(std::move(identity)) {
    for (const std::string& text : topic.literal_rows) {
      rows_.push_back({.record = Record{.topic = topic.name, .offset = std::ssize(keys_)}});
      keys_.push_back("values/" + Fingerprint::of(text));
    }
  }

  [[nodiscard]] runtime::TopicId topic() const override { return id_; }
  [[nodiscard]] std::string name() const override { return "load-values"; }
  [[nodiscard]] bool is_fleeting() const override { return false; }

  std::uint64_t catch_up(const Bookmarks& bookmarks) override {
    return std::erase_if(rows_, [&](const InputRow& row) { return bookmarks.contains(key_of(row)); });
  }

  [[nodiscard]] std::span<const InputRow> pending() override { return rows_; }

  [[nodiscard]] Bookmarks bookmarks_after(std::size_t count) const override {
    Bookmarks bookmarks;
    for (const InputRow& row : std::span(rows_).first(count))
      bookmarks[key_of(row)] = {.rows = 1, .writer = identity_.writer};
    return bookmarks;
  }

  [[nodiscard]] bool is_complete() const override { return rows_.empty(); }

  void conclude(std::uint64_t written) const override {
    const std::uint64_t done = keys_.size() - rows_.size();
    if (done <= written) return;
    log::info(fmt::format("skipped {} of INSERT ... VALUES that group {} has already written",
                          count_of(done - written, "row"), quote(identity_.group)));
  }

 private:
  [[nodiscard]] const std::string& key_of(const InputRow& row) const {
    return keys_[static_cast<std::size_t>(row.record.offset)];
  }

  runtime::TopicId id_;
  LoadIdentity identity_;
  std::vector<std::string> keys_;  // by offset
  std::vector<InputRow> rows_;
};

}  // namespace

std::unique_ptr<Load> load_literals(const runtime::Topology& topology, runtime::TopicId topic,
                                    LoadIdentity identity) {
  return std::make_unique<LiteralLoad>(topology.topics[topic], topic, std::move(identity));
}

}  // namespace weir::kafka
