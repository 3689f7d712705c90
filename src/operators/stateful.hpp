#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "operators/event_time.hpp"
#include "operators/operator.hpp"
#include "operators/specs.hpp"
#include "state/shard.hpp"
#include "types/packed.hpp"

namespace weir::operators {

/// Where an operator with state stands. All of it must outlive the operator.
struct Site {
  const Shape& left;
  /// For a join. Otherwise it is `left` again.
  const Shape& right;
  const Shape& output;
  state::Shard& shard;
  /// The most that the shard's changelog takes for one key and value.
  std::size_t max_entry_bytes;
  Operator& next;
  /// Its rows reach another operator with state, whose time it may have to hold back.
  bool feeds_state = false;
};

/// Keys of a shard that no packed key begins with. The first is the task's.
inline constexpr std::string_view watermark_key = "\xff";
inline constexpr std::string_view sequence_key = "\xfe";
inline constexpr std::string_view origins_key = "\xfd";
inline constexpr std::string_view queue_key = "\xfc";

/// A row that time has set off. It lasts until the operator is next called, and may have no origin.
struct Firing {
  Row row;
  /// It is one that the operator was given, and goes to take_in_order(), not to the next operator.
  bool is_input = false;
};

/// An operator that has state, and that time may act on. Its push() takes the left side, or the only one.
class Stateful : public Operator {
 public:
  explicit Stateful(const Site& site);

  /// Takes the right side of a join.
  [[nodiscard]] virtual Verdict push_right(const Row& row, Context& context);

  /// Takes a row whose turn has come.
  [[nodiscard]] virtual Verdict take_in_order(const Row& row, Context& context);

  /// The watermark never goes back.
  void set_watermark(std::int64_t watermark) { watermark_ = watermark; }
  [[nodiscard]] bool has_due() const {
    const std::int64_t due = site_.shard.next_due();
    return due <= watermark_ && due != state::never;
  }
  /// Deletes what is due first. Gives the row that this calls for, if any. The caller hands it on, so that
  /// a fault there cannot bring back what was deleted. If the context has a report, it is a dead letter.
  [[nodiscard]] virtual std::optional<Firing> fire(Context& context);
  /// The last fire() has more to do, and is to be called again before anything else.
  [[nodiscard]] virtual bool is_firing() const { return false; }

  /// The earliest time of a row that it may still give, when nothing is due at this watermark.
  [[nodiscard]] virtual std::int64_t hold_back(std::int64_t watermark) const { return watermark; }
  /// Whether time runs to infinity for it at the end. It does not for a TTL, which would empty the table.
  [[nodiscard]] virtual bool closes() const { return true; }

  /// Puts in the shard what it keeps outside.
  virtual void write_down();

 protected:
  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] state::Shard& shard() const { return site_.shard; }
  [[nodiscard]] std::int64_t watermark() const { return watermark_; }
  /// From 1, and never the same twice.
  std::int64_t next_sequence() { return ++sequence_; }

  /// A fault if the changelog would refuse a key and value of that size.
  [[nodiscard]] Verdict refuse_size(std::size_t bytes) const;
  // As the shard's, but what the changelog would refuse is a fault.
  [[nodiscard]] Verdict put(std::string_view key, std::string_view value, std::int64_t due, Context& context);
  [[nodiscard]] Verdict put_item(std::string_view list, std::string_view key, std::string_view value,
                                 std::int64_t due, Context& context);

  /// The columns of the row that is being made.
  [[nodiscard]] std::span<Value> columns() { return columns_; }
  /// A row of those columns. For a deletion, all but the key are made NULL.
  [[nodiscard]] Row made_row(std::int64_t timestamp, std::optional<Window> window, bool is_deletion);
  /// Hands that row on, as one that `cause` has set off.
  [[nodiscard]] Verdict emit(Row row, const Row& cause, Context& context) const {
    row.origin = cause.origin;
    return site_.next.push(row, context);
  }

 private:
  Site site_;
  std::vector<Value> columns_;
  std::int64_t watermark_ = start_of_time;
  std::int64_t sequence_ = 0;
  std::int64_t written_sequence_ = 0;
};

/// The spec must outlive the operator. It is not that of a join with a GLOBAL table.
std::unique_ptr<Stateful> make_stateful(const Spec& spec, const Site& site);

/// Appends the row's key, with its window if the shape has one.
void pack_key(Buffer& out, const Row& row, const Shape& shape);
/// Reads that into the first of `columns`, and gives the window.
std::optional<Window> unpack_key(packed::Reader& reader, const Shape& shape, std::span<Value> columns,
                                 Arena& arena);
/// Throws state::CorruptState if what was read from a shard made no sense.
void require_sound(const packed::Reader& reader);

}  // namespace weir::operators
