#include "transport/kafka/changelogs.hpp"

#include <fmt/format.h>

#include <array>
#include <span>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/consumer.hpp"

namespace weir::kafka {
namespace {

Properties restoring_properties(const Settings& settings) {
  Properties properties = settings.for_reader();
  // These hold for each partition that is being read.
  properties["queued.max.messages.kbytes"] = "2048";
  properties["queued.min.messages"] = "20000";
  // A fetch that waits at the end of one partition holds up the start of the next.
  properties["fetch.wait.max.ms"] = "10";
  return properties;
}

}  // namespace

// librdkafka's newer consumer cannot be without a group, so this uses the older one.
class KafkaChangelogs::Reader final : public commit::ChangelogReader {
 public:
  Reader(KafkaChangelogs& owner, Partition partition, std::int64_t from)
      : owner_(owner),
        partition_(std::move(partition)),
        topic_(rd_kafka_topic_new(owner.client_->get(), partition_.topic.c_str(), nullptr)),
        is_started_(topic_ && rd_kafka_consume_start(topic_.get(), partition_.number, from) == 0) {
    if (!is_started_) fail(Failure::of(rd_kafka_last_error()));
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  Reader(Reader&&) = delete;
  Reader& operator=(Reader&&) = delete;
  ~Reader() override {
    release_batch();
    if (is_started_) rd_kafka_consume_stop(topic_.get(), partition_.number);
  }

  std::optional<Entry> next() override {
    if (has_failed_ || (position_ == size_ && !fetch())) return std::nullopt;
    const rd_kafka_message_t& message = *batch_[position_++];
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      held_up_.emplace(timing::request);
      return Entry{.offset = message.offset, .is_end = true};
    }
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      fail(Failure::of(message.err, rd_kafka_message_errstr(&message)));
      return std::nullopt;
    }
    held_up_.reset();
    return Entry{.offset = message.offset,
                 .key = bytes_at(message.key, message.key_len).value_or(""),
                 .value = bytes_at(message.payload, message.len)};
  }

  [[nodiscard]] bool has_failed() const override { return has_failed_; }

 private:
  bool fetch() {
    release_batch();
    const ssize_t count =
        rd_kafka_consume_batch(topic_.get(), partition_.number, 0, batch_.data(), batch_.size());
    if (count > 0) {
      size_ = static_cast<std::size_t>(count);
      return true;
    }
    if (count < 0) fail(Failure::of(rd_kafka_last_error()));
    rd_kafka_poll(owner_.client_->get(), 0);
    if (held_up_ && held_up_->passed()) {
      owner_.job_.diagnostics.warn(
          "open", fmt::format("waiting for an open transaction in {} to end", describe(partition_)));
    }
    return false;
  }

  void release_batch() {
    for (rd_kafka_message_t* message : std::span(batch_.data(), size_)) rd_kafka_message_destroy(message);
    size_ = 0;
    position_ = 0;
  }

  void fail(const Failure& failure) {
    has_failed_ = true;
    owner_.tolerate(partition_, failure);
  }

  KafkaChangelogs& owner_;
  Partition partition_;
  Owned<rd_kafka_topic_t> topic_;
  bool is_started_;
  bool has_failed_ = false;
  std::optional<Deadline> held_up_;
  std::array<rd_kafka_message_t*, 1024> batch_{};
  std::size_t size_ = 0;
  std::size_t position_ = 0;
};

void KafkaChangelogs::tolerate(const Partition& partition, const Failure& failure) {
  next_try_ = Deadline(timing::longest_backoff);
  job_.diagnostics.tolerate(fmt::format("restore from {}", describe(partition)), failure);
}

std::optional<commit::Changelogs::Extent> KafkaChangelogs::extent(runtime::TopicId changelog,
                                                                  std::int32_t partition) {
  if (!next_try_.passed()) return std::nullopt;
  const PlacedTopic& topic = job_.layout.topics[changelog];
  const Partition log{topic.name, partition};
  const Attempt<Offsets> starts = job_.cluster.offsets_at(Mark::start, {log});
  const Attempt<Offsets> ends = starts ? job_.cluster.offsets_at(Mark::end, {log}) : starts;
  if (!ends) {
    tolerate(log, ends.error());
    return std::nullopt;
  }
  return Extent{.start = starts->at(log).offset,
                .end = ends->at(log).offset,
                .log_id = topic.log_id,
                .tombstone_millis = topic.tombstone_millis};
}

std::unique_ptr<commit::ChangelogReader> KafkaChangelogs::read(runtime::TopicId changelog,
                                                               std::int32_t partition, std::int64_t from) {
  return open({job_.layout.topics[changelog].name, partition}, from);
}

std::unique_ptr<commit::ChangelogReader> KafkaChangelogs::read_other(Partition partition, std::int64_t from) {
  return next_try_.passed() ? open(std::move(partition), from) : nullptr;
}

std::unique_ptr<commit::ChangelogReader> KafkaChangelogs::open(Partition partition, std::int64_t from) {
  if (!client_) client_.emplace(RD_KAFKA_CONSUMER, restoring_properties(job_.settings), job_.diagnostics);
  return std::make_unique<Reader>(*this, std::move(partition), from);
}

void KafkaChangelogs::note(const Restored& restored) {
  const Partition log{job_.layout.topics[restored.changelog].name, restored.partition};
  log::info(fmt::format(
      "restored {}: replayed {} from {}", describe(log), count_of(restored.records, "record"),
      restored.tail_from ? fmt::format("the tail, at offset {}", *restored.tail_from) : "the start"));
}

}  // namespace weir::kafka
