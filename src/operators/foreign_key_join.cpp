#include "operators/foreign_key_join.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "operators/joined.hpp"

// A left row subscribes at the partition of its foreign key, which answers now and whenever the right row
// changes. The answers go to the partition of the left key. Those of one subscription keep their order, but
// those of two may overtake one another, so each subscription has a version and the highest wins.
namespace weir::operators {
namespace {

/// Stored data, in repartition topics.
enum class Message : std::uint8_t {
  first,    ///< The left key is new. As an answer: it has no match, and nothing to delete.
  changed,  ///< As an answer: it has no match.
  joined,   ///< Only an answer.
  moved,    ///< The subscription has ended, and another has begun.
  deleted,
};

/// The last three columns of requests and answers.
struct Note {
  static constexpr std::size_t width = 3;

  Message message = Message::first;
  std::int64_t version = 0;
  /// When a foreign key changes, the new subscription's first message and the old one's last both have the
  /// new version here. Until both have come, more may be on its way.
  std::int64_t handover = 0;

  static Note of(const Row& row) {
    const std::span<const Value> columns = row.columns.last(width);
    return {.message = static_cast<Message>(columns[0].as_integer()),
            .version = columns[1].as_integer(),
            .handover = columns[2].as_integer()};
  }

  void put_in(std::span<Value> row) const {
    const std::span<Value> columns = row.last(width);
    columns[0] = Value::of_integer(static_cast<std::int64_t>(message));
    columns[1] = Value::of_integer(version);
    columns[2] = Value::of_integer(handover);
  }
};

/// Remembers each left key's subscription: its version and its foreign key.
class Sender final : public Stateful {
 public:
  using Stateful::Stateful;

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().left);
    const Bytes stored = shard().get(key_.view());
    packed::Reader old(context.arena().copy(stored.value_or("")));
    const std::int64_t old_version = stored ? old.integer() : 0;
    if (row.null_value) {
      shard().erase(key_.view());
      return stored ? end(old, {.message = Message::deleted, .version = old_version}, row, context)
                    : Verdict();
    }

    foreign_key_.clear();
    packed::put_key(foreign_key_, row.columns.subspan(site().left.key_count), site().output.keys());
    if (stored && foreign_key_.view() == old.rest())
      return subscribe({.message = Message::changed, .version = old_version}, row, context);
    const std::int64_t version = next_sequence();
    value_.clear();
    packed::put_integer(value_, version);
    value_ += foreign_key_.view();
    if (Verdict fault = put(key_.view(), value_.view(), state::never, context)) return fault;
    if (!stored) return subscribe({.message = Message::first, .version = version}, row, context);
    if (Verdict fault =
            subscribe({.message = Message::changed, .version = version, .handover = version}, row, context))
      return fault;
    return end(old, {.message = Message::moved, .version = old_version, .handover = version}, row, context);
  }

 private:
  Verdict subscribe(const Note& note, const Row& row, Context& context) {
    const std::size_t key_count = site().left.key_count;
    columns().front() = row.columns[key_count];
    std::ranges::copy(row.columns.subspan(key_count + 1), columns().subspan(key_count + 1).begin());
    return send(note, row, context);
  }

  Verdict end(packed::Reader foreign_key, const Note& note, const Row& row, Context& context) {
    std::ranges::fill(columns(), Value());
    unpack_key(foreign_key, site().output, columns(), context.arena());
    return send(note, row, context);
  }

  Verdict send(const Note& note, const Row& row, Context& context) {
    std::ranges::copy(row.columns.first(site().left.key_count), columns().subspan(1).begin());
    note.put_in(columns());
    return emit(made_row(row.timestamp, std::nullopt, /*is_deletion=*/false), row, context);
  }

  Buffer key_;
  Buffer foreign_key_;
  Buffer value_;
};

/// Has each right row as an entry, and its subscribers as a list by their left key.
class Matcher final : public Stateful {
 public:
  Matcher(const ForeignKeyMatch& spec, const Site& site)
      : Stateful(site),
        spec_(spec),
        left_width_(site.left.values().size() - Note::width),
        left_values_(site.left.values().first(left_width_).subspan(spec.left_key_count)) {}

  Verdict push(const Row& row, Context& context) override {
    const std::span<const Value> left = row.columns.subspan(1, left_width_);
    Note note = Note::of(row);
    key_.clear();
    pack_key(key_, row, site().left);
    item_.clear();
    packed::put_key(item_, left, site().output.keys());
    std::ranges::copy(left, columns().begin());
    if (note.message == Message::moved || note.message == Message::deleted) {
      shard().erase_item(key_.view(), item_.view());
      std::ranges::fill(right_part(), Value());
      return answer(note, row.timestamp, row, context);
    }

    value_.clear();
    packed::put_integer(value_, note.version);
    packed::put(value_, left.subspan(spec_.left_key_count), left_values_);
    if (Verdict fault = put_item(key_.view(), item_.view(), value_.view(), state::never, context))
      return fault;
    const Bytes match = shard().get(key_.view());
    const std::int64_t time = unpack_table_row(match, site().right, right_part(), context.arena());
    if (match || spec_.keeps_unmatched) note.message = Message::joined;
    return answer(note, std::max(time, row.timestamp), row, context);
  }

  Verdict push_right(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().right);
    context.counts().kept = true;
    if (row.null_value) {
      shard().erase(key_.view());
      std::ranges::fill(right_part(), Value());
    } else {
      pack_table_row(value_, row, site().right);
      if (Verdict fault = put(key_.view(), value_.view(), state::never, context)) return fault;
      std::ranges::copy(row.columns.subspan(1), right_part().begin());
    }
    const Message message = !row.null_value || spec_.keeps_unmatched ? Message::joined : Message::changed;
    shard().scan(key_.view(), {}, {}, subscribers_);
    for (const state::Shard::Item& subscriber : subscribers_) {
      packed::Reader key(subscriber.key);
      unpack_key(key, site().output, columns(), context.arena());
      packed::Reader value(subscriber.value);
      const std::int64_t version = value.integer();
      value.values(left_values_, columns().subspan(spec_.left_key_count), context.arena());
      require_sound(value);
      if (Verdict fault = answer({.message = message, .version = version}, row.timestamp, row, context))
        return fault;
    }
    return std::nullopt;
  }

 private:
  std::span<Value> right_part() { return columns().subspan(left_width_, site().right.values().size()); }

  Verdict answer(const Note& note, std::int64_t time, const Row& cause, Context& context) {
    note.put_in(columns());
    return emit(made_row(time, std::nullopt, /*is_deletion=*/false), cause, context);
  }

  const ForeignKeyMatch& spec_;
  std::size_t left_width_;
  std::span<const Field> left_values_;
  Buffer key_;
  Buffer item_;
  Buffer value_;
  std::vector<state::Shard::Item> subscribers_;
};

/// Passes on the answers of each left key's latest subscription.
class Resolver final : public Stateful {
 public:
  using Stateful::Stateful;

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().left);
    read(shard().get(key_.view()));
    const Note note = Note::of(row);
    if (note.handover != 0 && std::erase(handovers_, note.handover) == 0) handovers_.push_back(note.handover);

    if (note.message != Message::moved && note.version >= version_) {
      version_ = note.version;
      const bool was_joined = std::exchange(last_, note.message) == Message::joined;
      if (was_joined || note.message != Message::first) {
        std::ranges::copy(row.columns.first(columns().size()), columns().begin());
        const Row result = made_row(row.timestamp, std::nullopt, note.message != Message::joined);
        if (Verdict fault = emit(result, row, context)) return fault;
      }
    }
    if (last_ == Message::deleted && handovers_.empty()) {
      shard().erase(key_.view());
      return std::nullopt;
    }
    value_.clear();
    value_ += static_cast<char>(last_);
    packed::put_integer(value_, version_);
    for (const std::int64_t handover : handovers_) packed::put_integer(value_, handover);
    return put(key_.view(), value_.view(), state::never, context);
  }

 private:
  void read(const Bytes& stored) {
    last_ = Message::deleted;
    version_ = 0;
    handovers_.clear();
    if (!stored) return;
    packed::Reader reader(*stored);
    last_ = static_cast<Message>(reader.byte());
    version_ = reader.integer();
    while (!reader.rest().empty()) handovers_.push_back(reader.integer());
    require_sound(reader);
  }

  // Of the key in hand.
  Message last_ = Message::deleted;
  std::int64_t version_ = 0;
  std::vector<std::int64_t> handovers_;  // of which one message has come

  Buffer key_;
  Buffer value_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const ForeignKeySend& /*spec*/, const Site& site) {
  return std::make_unique<Sender>(site);
}

std::unique_ptr<Stateful> make_operator(const ForeignKeyMatch& spec, const Site& site) {
  return std::make_unique<Matcher>(spec, site);
}

std::unique_ptr<Stateful> make_operator(const ForeignKeyResolve& /*spec*/, const Site& site) {
  return std::make_unique<Resolver>(site);
}

}  // namespace weir::operators
