#include "library/processor_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <stdexcept>
#include <utility>

#include "library/event.hpp"
#include "library/guard.hpp"
#include "operators/waiting_row.hpp"

namespace weir::library {
namespace {

using detail::Cell;
using operators::Context;
using operators::Firing;

// A shard's keys are stored data: a tag and the packed key, and for a timer then its time.
constexpr char state_tag = 's';
constexpr char timer_tag = 't';
/// As for an event's time.
constexpr std::int64_t timers_end = std::int64_t{1} << 62;

class ProcessorRun final : public operators::Stateful, private detail::Store {
 public:
  ProcessorRun(const ProcessorSpec& spec, const Type& state_type, const operators::Site& site)
      : Stateful(site),
        spec_(spec),
        state_type_(state_type),
        timer_label_("a timer of " + spec.label),
        origins_(site.shard) {}

  Verdict push(const Row& row, Context& context) override {
    timer_.reset();
    return has_due() ? wait_for_timers(row, context) : take_in_order(row, context);
  }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    const bool is_timer = due.key.starts_with(timer_tag);
    timer_ = is_timer ? std::optional(due.time) : std::nullopt;
    // An earlier version of the program set it.
    if (is_timer && !spec_.code.on_timer) return std::nullopt;

    const operators::Shape& shape = site().left;
    const std::span<Value> columns = std::span(released_).first(shape.columns.size());
    if (!is_timer) {
      packed::Reader reader(due.value);
      const std::int64_t timestamp = reader.integer();
      return Firing{.row = unpack_waiting(reader, timestamp, shape, origins_, columns, context.arena()),
                    .is_input = true};
    }
    packed::Reader reader(due.key.substr(1));
    reader.key(shape.keys(), columns, context.arena());
    operators::require_sound(reader);
    columns.back() = Value();
    return Firing{.row = {.columns = columns, .timestamp = due.time, .null_key = shape.key_count == 0},
                  .is_input = true};
  }

  Verdict take_in_order(const Row& row, Context& context) override {
    context_ = &context;
    refusal_.reset();
    event_.show(row, {.key_count = site().left.key_count}, context.arena());
    event_.make_room();
    Verdict fault = call();
    // These stand even if the program has caught them.
    if (breakdown_) std::rethrow_exception(breakdown_);
    if (refusal_) return std::move(refusal_);
    if (fault) return fault;
    return event_.hand_on(row, site().output.key_count, site().next, context);
  }

  void write_down() override {
    Stateful::write_down();
    origins_.write_down();
  }

 private:
  /// Timers fire in steps, so an event may come while some are still due. Its key sorts after theirs.
  Verdict wait_for_timers(const Row& row, Context& context) {
    key_.clear();
    key_ += operators::queue_key;
    packed::put_integer(key_, next_sequence());
    value_.clear();
    packed::put_integer(value_, row.timestamp);
    pack_waiting(value_, row, site().left, origins_);
    return Stateful::put(key_.view(), value_.view(), std::min(watermark(), timers_end), context);
  }

  Verdict call() {
    try {
      (timer_ ? spec_.code.on_timer : spec_.code.on_event)(event_, *this);
    } catch (...) {
      return fault_of_exception(
          timer_ ? timer_label_ : spec_.label,
          {value_of(event_.key), &spec_.key, value_of(event_.value), timer_ ? nullptr : &spec_.value});
    }
    return std::nullopt;
  }

  std::optional<Cell> get(Cell key) override {
    std::optional<Cell> state;
    use_shard([&] {
      const Bytes stored = shard().get(state_key(key));
      if (!stored) return;
      // A std::string_view in the state must outlast a put().
      packed::Reader reader(context_->arena().copy(*stored));
      state = cell_of(reader.value(state_type_, context_->arena()));
      operators::require_sound(reader);
    });
    return state;
  }

  void put(Cell key, Cell state) override {
    value_.clear();
    packed::put(value_, value_of(state), state_type_);
    write_entry(state_key(key), value_.view(), state::never);
  }

  void erase(Cell key) override { erase_entry(state_key(key)); }

  void set_timer(Cell key, v1::Timestamp time) override {
    const std::int64_t due = time.time_since_epoch().count();
    if (!spec_.code.on_timer) throw std::logic_error("it sets a timer, and was given no function for timers");
    // Otherwise timers that set timers would never end.
    if (timer_ && due <= *timer_)
      throw std::logic_error(
          fmt::format("the timer for {} sets one for {}, which is no later", *timer_, due));
    if (timer_ && watermark() == operators::end_of_time) return;
    if (due < 0 || due >= timers_end)
      throw std::range_error(fmt::format("a timer's time must be from 0 to 2^62 ms, and {} is not", due));
    write_entry(timer_key(key, time), "", due);
  }

  void cancel_timer(Cell key, v1::Timestamp time) override { erase_entry(timer_key(key, time)); }

  [[nodiscard]] v1::Timestamp stream_time() const override {
    return v1::Timestamp(v1::Duration(watermark()));
  }

  void begin_key(char tag, Cell key) {
    const Value value = value_of(key);
    key_.clear();
    key_ += tag;
    packed::put_key(key_, std::span(&value, site().left.key_count), site().left.keys());
  }
  std::string_view state_key(Cell key) {
    begin_key(state_tag, key);
    return key_.view();
  }
  std::string_view timer_key(Cell key, v1::Timestamp time) {
    begin_key(timer_tag, key);
    packed::put_integer(key_, time.time_since_epoch().count());
    return key_.view();
  }

  void write_entry(std::string_view key, std::string_view value, std::int64_t due) {
    Verdict fault;
    use_shard([&] { fault = Stateful::put(key, value, due, *context_); });
    if (!fault) return;
    refusal_ = fault;
    throw std::length_error(fault->message);
  }

  void erase_entry(std::string_view key) {
    // A deletion goes to the changelog too, and no key of that size can have been put.
    if (refuse_size(key.size())) return;
    context_->counts().kept = true;
    use_shard([&] { shard().erase(key); });
  }

  template <class Work>
  void use_shard(Work work) {
    try {
      work();
    } catch (...) {
      breakdown_ = std::current_exception();
      throw;
    }
  }

  const ProcessorSpec& spec_;
  const Type& state_type_;
  std::string timer_label_;
  operators::Origins origins_;

  // Of the call in hand.
  Context* context_ = nullptr;
  RowEvent event_;
  /// Its time, if the call is a timer's.
  std::optional<std::int64_t> timer_;
  Verdict refusal_;
  std::exception_ptr breakdown_;

  std::array<Value, 2> released_;
  Buffer key_;
  Buffer value_;
};

class ProcessorMaker final : public operators::StatefulMaker {
 public:
  explicit ProcessorMaker(ProcessorSpec spec)
      : spec_(std::move(spec)), state_type_(type_of(spec_.code.state)) {}

  [[nodiscard]] std::unique_ptr<operators::Stateful> make(const operators::Site& site) const override {
    return std::make_unique<ProcessorRun>(spec_, state_type_, site);
  }

 private:
  ProcessorSpec spec_;
  Type state_type_;
};

}  // namespace

std::shared_ptr<const operators::StatefulMaker> make_processor(ProcessorSpec spec) {
  return std::make_shared<const ProcessorMaker>(std::move(spec));
}

}  // namespace weir::library
