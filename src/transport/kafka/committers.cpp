#include "transport/kafka/committers.hpp"

#include <fmt/format.h>

#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

std::unexpected<Failure> not_a_member() {
  return failed(RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST, "this worker has lost its place in the group");
}

/// To librdkafka, 0 would mean not to wait at all, or no limit.
int timeout_for(const Deadline& deadline) { return std::max(1, as_int(deadline.left())); }

/// What both guarantees have: a producer that is replaced after trouble.
class ProducingCommitter : public Committer {
 public:
  ProducingCommitter(ProducerPlan plan, std::optional<Consumer>* consumer, Diagnostics& diagnostics)
      : plan_(std::move(plan)), consumer_(consumer), diagnostics_(diagnostics) {}

  [[nodiscard]] std::int64_t end_of(runtime::TopicId changelog, std::int32_t partition) const override {
    const auto found = ends_.find({changelog, partition});
    return found == ends_.end() ? 0 : found->second;
  }

 protected:
  /// Waits for all to be delivered, and notes where it went: the producer may not outlive the commit.
  Attempt<void> flush(Millis timeout) {
    Attempt<void> flushed = producer().flush(timeout);
    if (flushed) ends_ = producer().changelog_ends();
    return flushed;
  }

  [[nodiscard]] bool has_consumer() const { return consumer_ != nullptr; }
  Consumer& consumer() { return consumer_->value(); }
  Diagnostics& diagnostics() { return diagnostics_; }

  const std::shared_ptr<Producer>& shared_producer() {
    if (!producer_) producer_ = std::make_shared<Producer>(plan_, diagnostics_);
    return producer_;
  }
  Producer& producer() { return *shared_producer(); }
  void discard_producer() { producer_.reset(); }

  void throw_if_denied(std::string_view action, const Failure& failure) {
    if (is_denial(failure))
      diagnostics_.tolerate(action, on_producer(failure, plan_.settings.transactional_id(plan_.member)));
  }

  /// Throws if the work would only fail again.
  void report(const Failure& failure) {
    throw_if_denied("commit", failure);
    if (failure.is_permanent()) {
      throw RunError(fmt::format("Kafka refuses weir's output: {}", printable(failure.text)),
                     "nothing is lost: remove the cause and start weir again");
    }
    // A rebalance moves the generation on in the background, so this one is routine.
    if (failure.code == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION) return;
    if (failure.code == RD_KAFKA_RESP_ERR__OUTDATED) return;  // it only takes a new producer
    diagnostics_.warn("commit",
                      fmt::format("a commit did not complete, going back to the last one: {}", failure.text));
  }

 private:
  ProducerPlan plan_;
  std::optional<Consumer>* consumer_;
  Diagnostics& diagnostics_;
  std::shared_ptr<Producer> producer_;
  ChangelogEnds ends_;
};

/// Output and offsets in one Kafka transaction.
class ExactlyOnce final : public ProducingCommitter {
 public:
  using ProducingCommitter::ProducingCommitter;

  bool prepare() override {
    if (state_ == State::idle && producer().is_outdated()) start_over();
    if (state_ != State::uninitialised) return true;
    // This ends, one way or the other, any transaction of an earlier producer with our id.
    const Owned<rd_kafka_error_t> error(rd_kafka_init_transactions(handle(), as_int(timing::request)));
    if (!error) {
      state_ = State::idle;
      return true;
    }
    const Failure failure = producer().cause_of(Failure::of(*error));
    throw_if_denied("use transactions", failure);
    if (failure.is_permanent()) {
      throw RunError(fmt::format("cannot use transactions: {}", printable(failure.text)),
                     "--guarantee at-least-once needs none");
    }
    diagnostics().warn("prepare", fmt::format("waiting for the transaction coordinator: {}", failure.text));
    if (rd_kafka_error_is_retriable(error.get()) == 0) start_over();
    return false;
  }

  bool send(std::span<const runtime::OutputRecord> records) override {
    Attempt<void> sent = begin();
    if (sent) sent = producer().send(records);
    if (!sent) give_up(sent.error());
    return sent.has_value();
  }

  Outcome commit(const Offsets& offsets) override {
    const Deadline deadline(timing::commit);
    Attempt<void> ready = begin();
    // Offsets in an open transaction hold up whoever takes the partitions over, so they go in last.
    if (ready) ready = flush(deadline.left());
    if (ready && has_consumer()) ready = send_offsets(offsets, deadline);
    if (!ready) {
      give_up(ready.error());
      return Outcome::failed;
    }
    const Attempt<void> ended = end(rd_kafka_commit_transaction, deadline);
    if (ended) return Outcome::committed;
    report(ended.error());
    return Outcome::unknown;
  }

  void abort() override {
    if (state_ != State::in_transaction) return;
    // If it fails, prepare() or the broker's timeout does the job.
    [[maybe_unused]] const auto aborted = end(rd_kafka_abort_transaction, Deadline(timing::request));
  }

 private:
  enum class State : std::uint8_t { uninitialised, idle, in_transaction };

  rd_kafka_t* handle() { return producer().client().get(); }
  Listener& listener() { return producer().client().listener(); }

  void start_over() {
    discard_producer();
    state_ = State::uninitialised;
  }

  void give_up(const Failure& failure) {
    const Failure cause = state_ == State::uninitialised ? failure : producer().cause_of(failure);
    if (state_ == State::in_transaction) {
      abort();
    } else if (state_ == State::idle) {
      start_over();
    }
    report(cause);
  }

  Attempt<void> begin() {
    if (state_ == State::in_transaction) return {};
    if (has_consumer() && !prepare()) return failed(RD_KAFKA_RESP_ERR__WAIT_COORD);
    if (state_ == State::uninitialised) return failed(RD_KAFKA_RESP_ERR__OUTDATED);
    if (Attempt<void> begun = check(rd_kafka_begin_transaction(handle())); !begun) return begun;
    state_ = State::in_transaction;
    return {};
  }

  /// librdkafka ignores this call's timeout while it cannot reach the group's coordinator, and may never
  /// notice that there is a new one. So the call gets a thread of its own. A producer cannot be
  /// destroyed under a call, so one that is stuck is left to that thread, and its successor fences it.
  Attempt<void> send_offsets(const Offsets& offsets, const Deadline& deadline) {
    auto membership = consumer().membership();
    if (!membership) return not_a_member();
    std::promise<Attempt<void>> promise;
    std::future<Attempt<void>> answer = promise.get_future();
    std::thread caller([promise = std::move(promise), owner = shared_producer(), list = to_list(offsets),
                        membership = std::move(membership), timeout = timeout_for(deadline)]() mutable {
      promise.set_value(check(rd_kafka_send_offsets_to_transaction(owner->client().get(), list.get(),
                                                                   membership.get(), timeout)));
    });
    if (answer.wait_for(deadline.left() + timing::tick) == std::future_status::ready) {
      caller.join();
      return answer.get();
    }
    caller.detach();
    listener().mute();
    start_over();
    return failed(RD_KAFKA_RESP_ERR__TIMED_OUT, "the group's coordinator did not take the offsets in time");
  }

  /// Commits or aborts. If the request may have been sent twice, a copy could still be on its way and
  /// end the next transaction; a new producer has a new epoch, which fences the copy.
  Attempt<void> end(rd_kafka_error_t* (*function)(rd_kafka_t*, int), const Deadline& deadline) {
    const std::uint64_t disruptions = listener().disruptions();
    Owned<rd_kafka_error_t> error(function(handle(), timeout_for(deadline)));
    const bool at_first_try = !error;
    while (error && rd_kafka_error_is_retriable(error.get()) != 0 && !deadline.passed()) {
      std::this_thread::sleep_for(timing::first_backoff);
      error.reset(function(handle(), timeout_for(deadline)));  // resumes the same request
    }
    Attempt<void> ended;
    if (error) ended = std::unexpected(producer().cause_of(Failure::of(*error)));
    if (at_first_try && listener().disruptions() == disruptions) {
      state_ = State::idle;
      listener().notes().undelivered.reset();
    } else {
      start_over();
    }
    return ended;
  }

  State state_ = State::uninitialised;
};

/// Output first, and the offsets once the brokers have all of it.
class AtLeastOnce final : public ProducingCommitter {
 public:
  using ProducingCommitter::ProducingCommitter;

  bool prepare() override {
    producer();
    return true;
  }

  bool send(std::span<const runtime::OutputRecord> records) override {
    if (producer().is_outdated()) {
      if (!succeeded(producer().flush(timing::commit))) return false;
      discard_producer();
    }
    return succeeded(producer().send(records));
  }

  Outcome commit(const Offsets& offsets) override {
    const Deadline deadline(timing::commit);
    Attempt<void> ready = flush(deadline.left());
    if (ready && has_consumer() && !consumer().membership()) ready = not_a_member();
    if (!succeeded(ready)) return Outcome::failed;
    if (!has_consumer()) return Outcome::committed;
    const Attempt<void> committed = consumer().commit(offsets, deadline.left());
    if (committed) return Outcome::committed;
    report(committed.error());
    return Outcome::unknown;
  }

  /// What was delivered stays, and will be written again.
  void abort() override { discard_producer(); }

 private:
  bool succeeded(const Attempt<void>& attempt) {
    if (attempt) return true;
    const Failure cause = producer().cause_of(attempt.error());
    abort();
    report(cause);
    return false;
  }
};

}  // namespace

std::unique_ptr<Committer> make_committer(Guarantee guarantee, ProducerPlan plan,
                                          std::optional<Consumer>* consumer, Diagnostics& diagnostics) {
  if (guarantee == Guarantee::at_least_once) {
    return std::make_unique<AtLeastOnce>(std::move(plan), consumer, diagnostics);
  }
  return std::make_unique<ExactlyOnce>(std::move(plan), consumer, diagnostics);
}

}  // namespace weir::kafka
