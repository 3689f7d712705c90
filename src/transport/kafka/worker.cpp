#include "transport/kafka/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/identity.hpp"
#include "transport/kafka/member_names.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

bool is_error(const rd_kafka_message_t* message) {
  return message->err != RD_KAFKA_RESP_ERR_NO_ERROR && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF;
}

Partition partition_of(const rd_kafka_message_t& message) {
  return {rd_kafka_topic_name(message.rkt), message.partition};
}

Consumer::Subscription subscription_of(const Layout& layout) {
  Consumer::Subscription subscription;
  for (const runtime::Stage& stage : layout.wiring.placement.stages) {
    const auto lead =
        std::ranges::find_if(stage.inputs, [&](runtime::TopicId id) { return layout.topics[id].is_lead; });
    if (lead == stage.inputs.end()) continue;
    std::vector<std::string>& companions = subscription[layout.topics[*lead].name];
    for (const runtime::TopicId id : stage.inputs) {
      if (id != *lead) companions.push_back(layout.topics[id].name);
    }
  }
  return subscription;
}

std::size_t queue_bytes_of(const Settings& settings) {
  constexpr std::size_t most = commit::Site::most_queue_bytes;
  return std::clamp(settings.queue_bytes().value_or(most), limits::mib, most);
}

/// Start-up has asked this too. But two versions of a script may start at one moment, or an old one may wake
/// up, and each would then read partitions that the other takes for its own.
void check_other_members(const Job& job) {
  const Attempt<std::vector<std::string>> members = job.cluster.members(job.options.group);
  if (!members) return;
  for (const std::string& member : *members) {
    if (!shares_stages(member, job.layout)) throw joins_other_topics(member, job.options.group);
  }
}

}  // namespace

Worker::Worker(Job& job, std::string member)
    : job_(job),
      member_(std::move(member)),
      committer_(
          make_committer(job.options.guarantee, job.producer_plan(member_), &consumer_, job.diagnostics)),
      changelogs_(job),
      crew_({.pipeline = job.pipeline,
             .wiring = job.layout.wiring,
             .run = job.run,
             .storage = job.storage,
             .committer = *committer_,
             .feed = *this,
             .changelogs = changelogs_,
             .ending = job.finish_line != nullptr ? std::optional(job.finish_line->ending()) : std::nullopt,
             .may_go_on = !job.options.until_end,
             .queue_bytes = queue_bytes_of(job.settings),
             .redrive = &redrive_},
            random_name()) {}

void Worker::run() {
  try {
    join();
    while (!job_.stopping()) {
      step();
      if (post_.is_due()) report();
    }
    finish();
  } catch (...) {
    crew_.roll_back();  // an open transaction would hold up every reader of the output
    throw;
  }
}

void Worker::step() {
  if (job_.wants_rebalance.exchange(false)) {
    crew_.take_leave(crew_.partitions());
    commit();
    join();
  }
  const bool working = in_place_ && crew_.in_step();
  const Consumer::Batch batch = consumer_->poll(working ? patience() : Millis{0});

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
  } else if (!in_place_ || !crew_.in_step()) {
    if (crew_.in_step()) commit();
    back_off();
    in_place_ = get_in_place();
  } else if (commit_due_ && commit_due_->passed()) {
    commit();
  }
}

void Worker::report() {
  runtime::Vitals vitals = crew_.vitals();
  for (runtime::Vitals::Input& input : vitals.inputs) {
    if (input.end) continue;
    input.end = consumer_->known_end({job_.layout.topics[input.place.topic].name, input.place.partition});
  }
  const bool is_settled = standing_by_ && (standing_by_->passed() || !vitals.inputs.empty());
  vitals.is_joining = vitals.is_joining || !in_place_ || !is_settled;
  post_.publish(std::move(vitals));
}

Millis Worker::patience() const {
  if (pace_ == commit::Pace::working) return Millis{0};
  const Millis longest = pace_ == commit::Pace::waiting ? timing::restore_wait : timing::tick;
  return commit_due_ ? std::min(commit_due_->left(), longest) : longest;
}

void Worker::finish() {
  crew_.take_leave(crew_.partitions());
  commit();
  for (const Deadline deadline(timing::shutdown_step); !crew_.in_doubt().empty();) {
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
  crew_.roll_back();
  crew_.release(crew_.partitions());
  in_place_ = false;
  standing_by_.reset();
  consumer_.emplace(job_.settings.for_consumer(member_), subscription_of(job_.layout), job_.diagnostics);
}

void Worker::replace_consumer(const Failure& fatal) {
  // Once can be an accident, such as a coordinator that failed while we joined. A live rival does as
  // we do and comes back, so whichever is first fenced twice gives up. A consumer whose session timed out
  // while the coordinator moved is often fenced with no rival at all, so that does not count.
  if (fatal.code == RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID && !job_.diagnostics.has_session_lapsed()) {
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
    crew_.roll_back();
  } else {
    if (kind == Rebalance::Kind::revoke) crew_.take_leave(consumer_->moving());
    commit();
  }
  in_place_ = false;

  if (kind != Rebalance::Kind::assign) {
    crew_.release(consumer_->moving());
    if (!consumer_->unassign()) join();
  } else if (!crew_.partitions().empty() && consumer_->is_another_member()) {
    join();  // we were out of the group unawares, so what we hold may be another's
  } else {
    if (!standing_by_) standing_by_.emplace(timing::second_round);
    if (!consumer_->moving().empty()) check_other_members(job_);
    in_place_ = get_in_place();
    if (!in_place_) back_off();
  }
}

bool Worker::settle() {
  const Attempt<Offsets> committed = job_.cluster.committed(crew_.in_doubt());
  if (!committed) {
    job_.diagnostics.tolerate("read the group's offsets", committed.error());
    return false;
  }
  if (!crew_.settle(*committed)) {
    log::warn(
        "others have since committed over an interrupted commit, so the summary may be short of its records");
  }
  return true;
}

std::optional<Offsets> Worker::first_offsets(const Partitions& partitions) {
  const runtime::Topology& topology = job_.pipeline.topology();
  for (const Partition& partition : partitions) {
    if (job_.layout.start_policy != StartPolicy::refuse) break;
    if (topology.topics[topology.find_topic(partition.topic).value()].is_internal()) continue;
    throw RunError(fmt::format("group {} has no offset for {}, and auto.offset.reset is \"error\"",
                               quote(job_.options.group), describe(partition)));
  }
  Attempt<Offsets> offsets = job_.cluster.offsets_at(Mark::start, partitions);
  if (!offsets) {
    job_.diagnostics.tolerate("find where to start", offsets.error());
    return std::nullopt;
  }
  for (auto& [partition, position] : *offsets) {
    const auto noted = job_.layout.first_offsets.find(partition);
    if (noted != job_.layout.first_offsets.end())
      position.offset = std::max(position.offset, noted->second.offset);
  }
  return *std::move(offsets);
}

bool Worker::get_in_place() {
  if (!committer_->prepare() || !settle()) return false;

  const Partitions staying = crew_.partitions();
  Partitions ours = consumer_->moving();
  ours.insert(ours.end(), staying.begin(), staying.end());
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
  for (const Partition& partition : staying) kept[partition] = starts.at(partition);
  crew_.restart(*committed, *fresh);
  pace_ = commit::Pace::working;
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
  if (!commit_due_ && (!batch.empty() || crew_.needs_ticks())) commit_due_.emplace(timing::commit_interval);
  headers_.reset();
  while (!batch.empty()) {
    const rd_kafka_message_t& first = *batch.front();
    const auto end = std::ranges::find_if(batch, [&](const rd_kafka_message_t* message) {
      return message->partition != first.partition || message->rkt != first.rkt;
    });
    const std::optional<commit::Crew::Intake> intake = crew_.intake(partition_of(first));
    if (intake && !process(*intake, {batch.begin(), end})) return;
    batch = {end, batch.end()};
  }
  pace_ = crew_.advance();
  if (pace_ == commit::Pace::done && crew_.in_step()) changelogs_.rest();
}

bool Worker::process(const commit::Crew::Intake& intake, Consumer::Batch messages) {
  commit::Arrival arrival{.record = {.topic = intake.inlet.partition.topic}};
  for (const rd_kafka_message_t* message : messages) {
    if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      commit::Crew::take_end(intake, message->offset);
      continue;
    }
    arrival.is_unreadable = !read_record(*message, arrival.record, headers_);
    arrival.leader_epoch = rd_kafka_message_leader_epoch(message);
    if (!crew_.take(intake, arrival)) return false;
  }
  return true;
}

void Worker::pause(const Partition& partition) { consumer_->pause(partition); }

void Worker::resume(const Partition& partition, const Position& from) {
  if (!consumer_->seek({{partition, from}})) in_place_ = false;
}

std::int64_t Worker::limit(const Partition& partition) const {
  return job_.finish_line != nullptr ? job_.finish_line->limit(partition) : no_limit;
}

void Worker::commit() {
  commit_due_.reset();
  if (crew_.commit()) backoff_ = Millis{0};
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
    job_.diagnostics.tolerate(fmt::format("read {}", describe(partition)),
                              on_topic(failure, "Read", partition.topic));
    return;
  }
  const std::optional<commit::Crew::Intake> intake = crew_.intake(partition);
  const std::int64_t offset = intake ? intake->inlet.tail.offset : message.offset;
  // While this worker was frozen or cut off, another may have read those records, and then deleted them.
  const Attempt<Offsets> committed = job_.cluster.committed({partition});
  if (!committed) {
    job_.diagnostics.tolerate("read the group's offsets", committed.error());
    return;
  }
  if (committed->contains(partition) && committed->at(partition).offset > offset) return;
  throw RunError(
      fmt::format("offset {} of {} is out of range: records were deleted before group {} read them, or the "
                  "topic was truncated or created again ({})",
                  offset, describe(partition), quote(job_.options.group), printable(failure.text)),
      "to go on from the oldest record that is left, run once with -X auto.offset.reset=earliest");
}

}  // namespace weir::kafka
