#include "transport/kafka/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/committers.hpp"
#include "transport/kafka/identity.hpp"

namespace weir::kafka {
namespace {

/// The input whose output is gathered before it goes to the producer.
constexpr std::size_t hand_over_bytes = limits::mib;
/// What a record costs beyond its key and value, so that empty ones fill a commit too.
constexpr std::size_t record_overhead_bytes = 16;

bool is_error(const rd_kafka_message_t* message) {
  return message->err != RD_KAFKA_RESP_ERR_NO_ERROR && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF;
}

Partition partition_of(const rd_kafka_message_t& message) {
  return {rd_kafka_topic_name(message.rkt), message.partition};
}

}  // namespace

Worker::Worker(Job& job, std::string member)
    : job_(job),
      member_(std::move(member)),
      committer_(
          make_committer(job.options.guarantee, job.producer_plan(member_), &consumer_, job.diagnostics)),
      ledger_(*committer_, job.run, random_name()) {}

void Worker::run() {
  try {
    join();
    while (!job_.stopping()) step();
    finish();
  } catch (...) {
    ledger_.roll_back();  // an open transaction would hold up every reader of the output
    throw;
  }
}

void Worker::step() {
  if (job_.wants_rebalance.exchange(false)) {
    commit();
    join();
  }
  const bool working = in_place_ && ledger_.in_step();
  const Millis wait = commit_due_ ? std::min(commit_due_->left(), timing::tick) : timing::tick;
  const Consumer::Batch batch = consumer_->poll(working ? wait : Millis{0});

  if (const std::optional<Failure> fatal = consumer_->fatal_error()) {
    replace_consumer(*fatal);
    return;
  }
  const auto error = std::ranges::find_if(batch, is_error);
  if (working && !consumer_->rebalance()) process(Consumer::Batch(batch.begin(), error));
  if (job_.stopping()) return;
  for (const rd_kafka_message_t* message : Consumer::Batch(error, batch.end())) {
    if (is_error(message)) handle_error(*message);
  }

  if (consumer_->rebalance()) {
    rebalance();
  } else if (!in_place_ || !ledger_.in_step()) {
    back_off();
    in_place_ = resume();
  } else if (commit_due_ && commit_due_->passed()) {
    commit();
  }
}

void Worker::finish() {
  commit();
  for (const Deadline deadline(timing::shutdown_step); !ledger_.in_doubt().empty();) {
    if (committer_->prepare() && settle()) break;
    if (deadline.passed()) {
      log::warn(
          "stopping without knowing how the last commit ended, so the summary leaves it out; "
          "the next run will go on from the right place");
      break;
    }
    std::this_thread::sleep_for(timing::tick);
  }
}

void Worker::join() {
  ledger_.roll_back();
  lanes_.clear();
  in_place_ = false;
  std::vector<std::string> topics;
  for (const PlacedTopic& topic : job_.layout.topics) {
    if (topic.is_consumed) topics.push_back(topic.name);
  }
  consumer_.emplace(job_.settings.for_consumer(member_), topics, job_.diagnostics);
}

void Worker::replace_consumer(const Failure& fatal) {
  // Once can be an accident, such as a coordinator that failed while we joined. A live rival does as
  // we do and comes back, so whichever is first fenced twice gives up.
  if (fatal.code == RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID) {
    if (rivalry_ && !rivalry_->passed()) {
      const std::optional<std::string>& given = job_.options.instance_id;
      throw RunError(fmt::format("another process of group {} is running with the same instance id{}",
                                 quote(job_.options.group), given ? " " + quote(*given) : ""),
                     given ? "give each process its own --instance-id"
                           : "the id is kept in the state folder, which must not be copied between machines");
    }
    rivalry_.emplace(timing::rivalry);
  }
  job_.diagnostics.tolerate("rejoin the group", fatal);
  back_off();
  join();
}

void Worker::rebalance() {
  const Rebalance::Kind kind = consumer_->rebalance()->kind;
  if (kind == Rebalance::Kind::lose) {
    job_.diagnostics.warn("lose", "the group gave this worker's partitions away; joining again");
    ledger_.roll_back();
  } else {
    commit();
  }
  in_place_ = false;

  if (kind != Rebalance::Kind::assign) {
    for (const Partition& partition : consumer_->rebalance()->partitions) lanes_.erase(partition);
    if (!consumer_->unassign()) join();
  } else if (!lanes_.empty() && consumer_->is_another_member()) {
    join();  // we were out of the group unawares, so what we hold may be another's
  } else {
    in_place_ = resume();
    if (!in_place_) back_off();
  }
}

bool Worker::settle() {
  const Attempt<Offsets> committed = job_.cluster.committed(ledger_.in_doubt());
  if (!committed) {
    job_.diagnostics.tolerate("read the group's offsets", committed.error());
    return false;
  }
  if (!ledger_.settle(*committed)) {
    log::warn(
        "others have since committed over an interrupted commit, so the summary may be short of its records");
  }
  return true;
}

std::optional<Offsets> Worker::first_offsets(const Partitions& partitions) {
  const StartPolicy policy = job_.layout.start_policy;
  if (policy == StartPolicy::refuse && !partitions.empty()) {
    throw RunError(fmt::format("group {} has no offset for {}, and auto.offset.reset is \"error\"",
                               quote(job_.options.group), describe(partitions.front())));
  }
  Attempt<Offsets> offsets =
      job_.cluster.offsets_at(policy == StartPolicy::latest ? Mark::stable_end : Mark::start, partitions);
  if (!offsets) {
    job_.diagnostics.tolerate("find where to start", offsets.error());
    return std::nullopt;
  }
  // A later stage must not skip what an earlier one has written since the start.
  for (auto& [partition, position] : *offsets) {
    const auto noted = job_.layout.first_ends.find(partition);
    if (noted != job_.layout.first_ends.end()) position = noted->second;
  }
  return *std::move(offsets);
}

bool Worker::resume() {
  if (!committer_->prepare() || !settle()) return false;

  Partitions ours;
  if (consumer_->rebalance()) ours = consumer_->rebalance()->partitions;
  for (const auto& [partition, lane] : lanes_) ours.push_back(partition);
  const Attempt<Offsets> committed = job_.cluster.committed(ours);
  if (!committed) {
    job_.diagnostics.tolerate("read the group's offsets", committed.error());
    return false;
  }
  std::erase_if(ours, [&](const Partition& partition) { return committed->contains(partition); });
  const std::optional<Offsets> fresh = first_offsets(ours);
  if (!fresh) return false;
  Offsets starts = *committed;
  starts.insert(fresh->begin(), fresh->end());

  Offsets kept;
  for (auto& [partition, lane] : lanes_) {
    kept[partition] = starts.at(partition);
    if (lane.cursor->next() != starts.at(partition).offset) lane.task.reset();  // it has seen too much
  }
  ledger_.restart(*committed, *fresh);
  for (const auto& [partition, start] : starts) {
    Lane& lane = lanes_[partition];
    lane.cursor = &ledger_.cursor(partition);
    lane.at_limit = false;
    if (lane.task) continue;
    lane.task = job_.pipeline.make_task(job_.pipeline.topology().find_topic(partition.topic).value(),
                                        job_.layout.wiring);
  }
  commit_due_.emplace(timing::commit_interval);  // where the fresh ones start is committed too

  Attempt<void> placed = consumer_->rebalance() ? consumer_->assign(starts) : Attempt<void>();
  if (placed) placed = consumer_->seek(kept);
  if (!placed) {
    job_.diagnostics.warn("seek",
                          fmt::format("cannot move the consumer, joining again: {}", placed.error().text));
    join();
  }
  return placed.has_value();
}

void Worker::back_off() {
  for (const Deadline deadline(backoff_); !deadline.passed() && !job_.stopping();) {
    std::this_thread::sleep_for(std::min(deadline.left(), timing::tick));
  }
  backoff_ = std::clamp(backoff_ * 2, timing::first_backoff, timing::longest_backoff);
}

void Worker::process(Consumer::Batch batch) {
  if (batch.empty()) return;
  if (!commit_due_) commit_due_.emplace(timing::commit_interval);
  while (!batch.empty()) {
    const rd_kafka_message_t& first = *batch.front();
    const auto end = std::ranges::find_if(batch, [&](const rd_kafka_message_t* message) {
      return message->partition != first.partition || message->rkt != first.rkt;
    });
    const auto lane = lanes_.find(partition_of(first));
    if (lane != lanes_.end() && !process(lane->first, lane->second, {batch.begin(), end})) return;
    batch = {end, batch.end()};
  }
  static_cast<void>(hand_over());
}

bool Worker::process(const Partition& partition, Lane& lane, Consumer::Batch messages) {
  if (lane.at_limit) return true;
  const std::int64_t limit =
      job_.finish_line != nullptr ? job_.finish_line->limit(partition) : FinishLine::no_limit;
  Record record{.topic = partition.topic};
  for (const rd_kafka_message_t* message : messages) {
    if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      lane.cursor->skip_to(message->offset);
      continue;
    }
    if (message->offset >= limit) {
      lane.cursor->skip_to(message->offset);
      lane.at_limit = true;
      consumer_->pause(partition);
      return true;
    }

    if (!run_task(*lane.task, *message, record)) return false;
    lane.cursor->pass_record(message->offset, rd_kafka_message_leader_epoch(message));
    input_bytes_ += message->key_len + message->len + record_overhead_bytes;
    if (input_bytes_ >= std::min(hand_over_bytes, ledger_.room()) && !hand_over()) return false;
  }
  return true;
}

bool Worker::run_task(runtime::Task& task, const rd_kafka_message_t& message, Record& record) {
  // A task may wait here for minutes, for a registry or a routed topic. If the transaction or the
  // partitions are gone by then, the next commit fails like any other.
  try {
    if (read_record(message, record, output_.arena)
            ? task.process(record, output_)
            : task.reject(record, {.message = "the record's headers cannot be read"}, output_)) {
      return true;
    }
  } catch (const RunError& error) {
    if (!job_.stopping()) throw;
    log::info(error.what());  // its wait has ended at the request to stop
    output_.clear();
    ledger_.roll_back();
    return false;
  }
  const std::string failure = output_.failure.value();
  // If the commit fails, we meet this record again.
  if (hand_over() && ledger_.commit()) throw RunError(failure);
  return false;
}

bool Worker::hand_over() {
  if (!output_.console.empty()) job_.run.console().show(output_.console);
  ledger_.add(output_, std::exchange(input_bytes_, 0));
  output_.clear();
  if (ledger_.room() == 0) {
    commit();
    commit_due_.emplace(timing::commit_interval);  // for the rest of the batch
  }
  return ledger_.in_step();
}

void Worker::commit() {
  commit_due_.reset();
  if (ledger_.commit()) backoff_ = Millis{0};
}

void Worker::handle_error(const rd_kafka_message_t& message) {
  // librdkafka goes on after a batch that it cannot read, so nothing that follows an error is trusted.
  commit();
  in_place_ = false;
  const Failure failure = Failure::of(message.err, rd_kafka_message_errstr(&message));
  if (message.rkt == nullptr || message.partition < 0) {
    job_.diagnostics.tolerate(fmt::format("consume as group {}", quote(job_.options.group)), failure);
    return;
  }
  const Partition partition = partition_of(message);
  if (failure.code != RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET &&
      failure.code != RD_KAFKA_RESP_ERR__LOG_TRUNCATION) {
    job_.diagnostics.tolerate(fmt::format("read {}", describe(partition)), failure);
    return;
  }
  const auto lane = lanes_.find(partition);
  throw RunError(
      fmt::format("offset {} of {} is out of range: records were deleted before group {} read them, or the "
                  "topic was truncated or created again ({})",
                  lane == lanes_.end() ? message.offset : lane->second.cursor->next(), describe(partition),
                  quote(job_.options.group), printable(failure.text)),
      "to go on from the oldest record that is left, run once with -X auto.offset.reset=earliest");
}

}  // namespace weir::kafka
