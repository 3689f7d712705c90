// Usage: copy_loop FROM TO PARTITIONS RECORDS COMMIT_MS [consumer.NAME=VALUE | producer.NAME=VALUE]...
// Copies so many records from one topic to another, exactly once, and does not look at them.
// It is the least that any program on librdkafka must spend. It survives no failure and no rebalance.

#include <cstdint>
#include <cstdio>
#include <exception>

#include "clients.hpp"

namespace {

using baseline::check;
using baseline::Clock;

constexpr int timeout_ms = 30'000;
constexpr int wait_ms = 10;

class Copier {
 public:
  Copier(const char* from, const char* to, int partitions, std::span<char* const> settings)
      : consumer_(baseline::make_client(RD_KAFKA_CONSUMER, settings)),
        producer_(baseline::make_client(RD_KAFKA_PRODUCER, settings)),
        batches_(consumer_.get()),
        target_(rd_kafka_topic_new(producer_.get(), to, nullptr)),
        offsets_(rd_kafka_topic_partition_list_new(partitions)) {
    rd_kafka_topic_partition_list_add_range(offsets_.get(), from, 0, partitions - 1);
    check(rd_kafka_init_transactions(producer_.get(), timeout_ms));
    const baseline::Partitions topics(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(topics.get(), from, RD_KAFKA_PARTITION_UA);
    check(rd_kafka_subscribe(consumer_.get(), topics.get()));
  }

  void run(std::int64_t records, std::chrono::milliseconds interval) {
    while (copied_ < records) {
      check(rd_kafka_begin_transaction(producer_.get()));
      const std::int64_t before = copied_;
      const Clock::time_point due = Clock::now() + interval;
      while (copied_ < records && (copied_ == before || Clock::now() < due))
        batches_.take(wait_ms, [this](const rd_kafka_message_t& message) { copy(message); });
      commit();
    }
    check(rd_kafka_consumer_close(consumer_.get()));
  }

 private:
  void copy(const rd_kafka_message_t& message) {
    const auto fields = std::to_array<rd_kafka_vu_t>({
        {RD_KAFKA_VTYPE_RKT, {.rkt = target_.get()}},
        {RD_KAFKA_VTYPE_PARTITION, {.i32 = message.partition}},
        {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY | RD_KAFKA_MSG_F_BLOCK}},
        {RD_KAFKA_VTYPE_KEY, {.mem = {message.key, message.key_len}}},
        {RD_KAFKA_VTYPE_VALUE, {.mem = {message.payload, message.len}}},
        {RD_KAFKA_VTYPE_TIMESTAMP, {.i64 = rd_kafka_message_timestamp(&message, nullptr)}},
    });
    check(rd_kafka_produceva(producer_.get(), fields.data(), fields.size()));
    offsets_->elems[message.partition].offset = message.offset + 1;
    ++copied_;
  }

  void commit() {
    const std::unique_ptr<rd_kafka_consumer_group_metadata_t,
                          baseline::Destroy<rd_kafka_consumer_group_metadata_destroy>>
        member(rd_kafka_consumer_group_metadata(consumer_.get()));
    check(rd_kafka_send_offsets_to_transaction(producer_.get(), offsets_.get(), member.get(), timeout_ms));
    check(rd_kafka_commit_transaction(producer_.get(), timeout_ms));
  }

  baseline::Client consumer_;
  baseline::Client producer_;
  baseline::Batches batches_;
  baseline::Topic target_;
  baseline::Partitions offsets_;  // by partition number
  std::int64_t copied_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  constexpr int first_setting = 6;
  if (argc < first_setting) {
    std::fputs("usage: copy_loop FROM TO PARTITIONS RECORDS COMMIT_MS [SETTING...]\n", stderr);
    return 2;
  }
  Copier copier(argv[1], argv[2], std::stoi(argv[3]), {argv + first_setting, argv + argc});
  copier.run(std::stoll(argv[4]), std::chrono::milliseconds(std::stoi(argv[5])));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
