#include "transport/kafka/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/commit/ledger.hpp"

namespace weir::kafka {
namespace {

using commit::Ledger;
using runtime::Reading;

/// The rows whose output is gathered before it goes to the producer, and their bytes.
constexpr std::size_t hand_over_rows = 1024;
constexpr std::size_t hand_over_bytes = limits::mib;

bool feed(runtime::Task& task, runtime::TopicId topic, const InputRow& row, std::int64_t now,
          runtime::Output& out) {
  if (row.again != nullptr) return task.redeliver(topic, *row.again, out);
  Record record = row.record;
  if (record.timestamp == 0) record.timestamp = now;
  return row.fault != nullptr ? task.reject(topic, record, *row.fault, out)
                              : task.process(topic, record, out);
}

}  // namespace

Loader::Loader(Job& job, Load& load)
    : job_(job),
      load_(load),
      committer_(make_committer(job.options.guarantee, job.producer_plan(load.name()), /*consumer=*/nullptr,
                                job.diagnostics)),
      reader_(job.settings, job.diagnostics, [this] { return !goes_on(); }),
      stage_(job.layout.wiring.placement.stage_of[load.topic()].value()),
      keeps_time_(job.layout.wiring.placement.stages[stage_].keeps_time),
      task_(job.pipeline.make_task(stage_, /*partition=*/0, job.layout.wiring)),
      budget_(Ledger::largest_commit_bytes) {}

void Loader::run() {
  if (load_.is_complete()) {  // before the state had to be rebuilt
    tell_end();
    return;
  }
  try {
    work();
  } catch (const RunError& error) {
    committer_->abort();  // an open transaction would hold up every reader of the output
    if (!job_.stopping()) throw;
    log::info(error.what());  // a wait has ended at the request to stop
  } catch (...) {
    committer_->abort();
    throw;
  }
  if (failure_) throw RunError(*failure_);
  if (doubt_ && !load_.is_complete())
    log::warn("stopping without knowing how the last commit ended, so the summary leaves it out");
  if (!job_.run.console().satisfied()) load_.conclude(written_);
  if (load_.is_complete()) tell_end();
}

void Loader::work() {
  // A first look fences nobody, so a load that is complete or has changed disturbs no other process.
  while (goes_on() && !catch_up(Mark::stable_end)) pause(timing::longest_backoff);

  bool in_step = false;
  while (goes_on() && !failure_ && !load_.is_complete()) {
    const std::span<const InputRow> rows = load_.pending();
    if (rows.empty() && (!keeps_time_ || load_.is_complete())) continue;
    if (!in_step) {
      in_step = take_over();
    } else if (rows.empty()) {
      in_step = tell_time(Reading::caught_up);
    } else if (write(rows)) {
      stand_by_ = Millis{0};
    } else {
      in_step = false;
      stand_by_ = std::clamp(stand_by_ * 2, timing::first_stand_by, timing::longest_stand_by);
    }
  }
}

void Loader::tick(Reading reading) {
  if (!keeps_time_) return;
  const std::vector<Reading> readings(job_.layout.wiring.placement.stages[stage_].inputs.size(), reading);
  task_->tick(readings, output_);
}

bool Loader::tell_time(Reading reading) {
  tick(reading);
  if (output_.records.empty()) return true;
  const bool sent = committer_->send(output_.records);
  output_.clear();
  if (sent && committer_->commit({}) == Outcome::committed) return true;
  renew_task();
  return false;
}

/// The task would not say again what it believes it has said, and its time may be ahead of the committed
/// rows.
void Loader::renew_task() {
  if (keeps_time_) task_ = job_.pipeline.make_task(stage_, /*partition=*/0, job_.layout.wiring);
}

/// A task downstream that starts afresh takes this one to be busy until it hears otherwise, so a run without
/// an end goes on saying it. No row is at stake, so that needs no transaction, and fences no other process.
void Loader::tell_end() {
  if (!keeps_time_) return;
  ProducerPlan plan = job_.producer_plan(load_.name());
  plan.is_plain = true;
  committer_ =
      make_committer(Guarantee::at_least_once, std::move(plan), /*consumer=*/nullptr, job_.diagnostics);
  while (!job_.stopping()) {
    if (committer_->prepare() && tell_time(Reading::ended) && job_.finish_line != nullptr) return;
    std::this_thread::sleep_for(timing::tick);
  }
}

bool Loader::goes_on() {
  if (!job_.stopping()) return true;
  if (!load_.is_fleeting() || job_.run.console().satisfied()) return false;
  if (!last_chance_) last_chance_.emplace(timing::commit);
  return !last_chance_->passed();
}

void Loader::pause(Millis duration) {
  for (const Deadline deadline(duration); !deadline.passed() && goes_on();) {
    std::this_thread::sleep_for(std::min(deadline.left(), timing::tick));
  }
}

bool Loader::take_over() {
  // Two processes that took the id back at once would only fence each other.
  for (Deadline quiet(load_.is_fleeting() ? Millis{0} : stand_by_); !quiet.passed();) {
    pause(std::min(quiet.left(), timing::longest_backoff));
    if (!goes_on() || load_.pending().empty()) return false;
    if (!catch_up(Mark::stable_end).value_or(false)) continue;
    job_.diagnostics.warn("rival", "another process of the group is loading the same rows; standing by");
    quiet = Deadline(stand_by_);
  }
  if (committer_->prepare() && catch_up(Mark::end).has_value()) {
    doubt_.reset();  // it would have shown by now
    return true;
  }
  pause(timing::longest_backoff);
  return false;
}

std::optional<bool> Loader::catch_up(Mark mark) {
  const std::uint64_t written_before = written_;
  const Attempt<Bookmarks> bookmarks = read_bookmarks(mark);
  if (bookmarks) return load_.catch_up(*bookmarks) > written_ - written_before;
  job_.diagnostics.tolerate("read how far the load has come", bookmarks.error());
  return std::nullopt;
}

Attempt<Bookmarks> Loader::read_bookmarks(Mark mark) {
  const Partition partition{job_.layout.topics[job_.layout.bookmarks.value()].name, 0};
  const Attempt<Offsets> ends = job_.cluster.offsets_at(mark, {partition});
  if (!ends) return std::unexpected(ends.error());

  Bookmarks bookmarks;
  const Attempt<void> read = reader_.read(partition, ends->at(partition).offset, [&](const Record& record) {
    const std::string key(record.key.value_or(""));
    if (!record.value) {
      bookmarks.erase(key);
      return true;
    }
    const std::optional<Bookmark> bookmark = Bookmark::decode(*record.value);
    if (!bookmark) {
      throw RunError(
          fmt::format("the record at offset {} of topic {} is not a bookmark that this weir can read",
                      record.offset, quote(partition.topic)),
          "if a newer weir wrote it, upgrade; otherwise use another --group");
    }
    bookmarks[key] = *bookmark;
    // A rival may since have written over ours, so each record is looked at.
    if (doubt_ && doubt_->bookmarks.begin()->first == key && doubt_->bookmarks.begin()->second == *bookmark) {
      count(*doubt_);
      doubt_.reset();
    }
    return true;
  });
  if (!read) return std::unexpected(read.error());
  return bookmarks;
}

bool Loader::write(std::span<const InputRow> rows) {
  Work work{.notes = runtime::CommitNotes(job_.run.monitor())};
  Outcome outcome = process(rows, work) ? Outcome::committed : Outcome::failed;
  if (outcome == Outcome::committed && work.rows > 0) {
    work.bookmarks = load_.bookmarks_after(work.rows);
    work.notes.begin_commit();
    outcome = commit(work.bookmarks);
    work.notes.end_commit(outcome == Outcome::committed);
  }
  if (outcome != Outcome::committed) {
    budget_ = std::max(std::min(budget_, work.bytes) / 2, Ledger::smallest_commit_bytes);
    if (outcome == Outcome::unknown) doubt_ = std::move(work);
    renew_task();
    return false;
  }
  budget_ = std::min(budget_ + budget_ / 4, Ledger::largest_commit_bytes);
  count(work);
  load_.catch_up(work.bookmarks);
  return true;
}

bool Loader::process(std::span<const InputRow> rows, Work& work) {
  const bool is_counted_by_task = !job_.pipeline.topology().topics[load_.topic()].is_written();
  const std::int64_t now = wall_clock_millis();
  const Deadline due(timing::commit_interval);
  std::size_t bytes_handed_over = 0;
  for (const InputRow& row : rows) {
    if (!feed(*task_, load_.topic(), row, now, output_)) {
      work.failure = output_.failure;
      break;
    }
    if (!is_counted_by_task && row.again == nullptr) ++work.tally.records;
    ++work.rows;
    work.bytes += row.record.value.value_or("").size() + sizeof row;
    if (work.bytes >= budget_) break;
    if (work.rows % hand_over_rows != 0 && work.bytes - bytes_handed_over < hand_over_bytes) continue;
    if (due.passed()) break;
    if (!hand_over(work)) return false;
    bytes_handed_over = work.bytes;
  }
  if (work.rows > 0) tick(Reading::behind);
  return hand_over(work);
}

bool Loader::hand_over(Work& work) {
  if (!output_.console.empty()) job_.run.console().show(output_.console);
  if (!warned_of_expiry_) warn_of_expiry();
  work.tally.add(output_.tally);
  work.notes.take(output_);
  const bool sent = output_.records.empty() || committer_->send(output_.records);
  output_.clear();
  return sent;
}

Outcome Loader::commit(const Bookmarks& bookmarks) {
  // Without a transaction, a bookmark must not overtake the rows that it stands for.
  if (job_.options.guarantee == Guarantee::at_least_once && committer_->commit({}) != Outcome::committed)
    return Outcome::failed;
  for (const auto& [key, bookmark] : bookmarks) {
    output_.records.push_back(
        {.topic = job_.layout.bookmarks.value(), .key = key, .value = output_.arena.copy(bookmark.encode())});
  }
  const bool sent = committer_->send(output_.records);
  output_.clear();
  return sent ? committer_->commit({}) : Outcome::failed;
}

void Loader::count(Work& work) {
  job_.run.count(work.tally);
  work.notes.show();
  written_ += work.rows;
  failure_ = work.failure;
}

/// A file often holds history, which a topic's default retention would delete within minutes.
void Loader::warn_of_expiry() {
  const std::int64_t now = wall_clock_millis();
  for (const runtime::OutputRecord& record : output_.records) {
    const PlacedTopic& topic = job_.layout.topics[record.topic];
    if (!topic.retention_millis || !record.routed_to.empty() || record.timestamp.value_or(-1) < 0) continue;
    if (*record.timestamp >= now - *topic.retention_millis) continue;
    log::warn(
        fmt::format("topic {} gets records that are older than its retention.ms, so the brokers may soon "
                    "delete them; raise it, or give a new sink RETENTION_MS",
                    quote(topic.name)));
    warned_of_expiry_ = true;
    return;
  }
}

}  // namespace weir::kafka
