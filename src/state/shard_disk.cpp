#include "state/shard_disk.hpp"

#include <utility>

#include "base/byte_order.hpp"

namespace weir::state {
namespace {

/// A scratch shard needs no atomicity, so it writes this much at a time.
constexpr std::size_t scratch_batch_bytes = std::size_t{256} << 10U;

}  // namespace

Registration parse_registration(Disk& disk, std::string_view bytes) {
  constexpr std::size_t offset_at = 4;
  constexpr std::size_t time_at = 12;
  constexpr std::size_t usage_at = 20;
  constexpr std::size_t log_id_at = 44;
  const auto count = [&](std::size_t place) {
    return load_big_endian<std::uint64_t>(&bytes[usage_at + (8 * place)]);
  };
  if (bytes.size() < log_id_at) fail_as_corrupt(disk, "a checkpoint is cut short");
  return {.number = load_big_endian<std::uint32_t>(&bytes.front()),
          .checkpoint = Checkpoint{.offset = load_big_endian<std::int64_t>(&bytes[offset_at]),
                                   .log_id = std::string(bytes.substr(log_id_at)),
                                   .saved_at = load_big_endian<std::int64_t>(&bytes[time_at])},
          .usage = Usage{.entries = count(0), .timed = count(1), .bytes = count(2)}};
}

void ShardDisk::Writer::put(const Address& address, const StoredValue& value) {
  value_.clear();
  append_value(value_, value);
  const std::string_view key = shard_.disk_key(address);
  batch_->put(key, value_.view());
  added(key.size() + value_.view().size());
}

void ShardDisk::Writer::erase(const Address& address) {
  const std::string_view key = shard_.disk_key(address);
  batch_->erase(key);
  added(key.size());
}

void ShardDisk::Writer::put_timer(std::string_view timer) {
  batch_->put(shard_.disk_key(timer), "");
  added(timer.size());
}

void ShardDisk::Writer::erase_timer(std::string_view timer) {
  batch_->erase(shard_.disk_key(timer));
  added(timer.size());
}

void ShardDisk::Writer::added(std::size_t bytes) {
  pending_bytes_ += bytes;
  if (shard_.is_scratch() && pending_bytes_ >= scratch_batch_bytes) write();
}

void ShardDisk::Writer::write() {
  if (pending_bytes_ == 0) return;
  batch_->write();
  pending_bytes_ = 0;
  shard_.is_written_ = true;
}

void ShardDisk::Writer::finish(const Checkpoint& checkpoint, const Usage& usage) {
  if (!shard_.is_scratch()) {
    value_.clear();
    append_big_endian(value_, shard_.number_);
    append_big_endian(value_, checkpoint.offset);
    append_big_endian(value_, checkpoint.saved_at);
    for (const std::uint64_t count : {usage.entries, usage.timed, usage.bytes})
      append_big_endian(value_, count);
    value_ += checkpoint.log_id;
    batch_->put(shard_.registry_key_, value_.view());
    added(value_.view().size());
  }
  write();
  shard_.checkpoint_ = checkpoint;
}

ShardDisk::ShardDisk(Disk& disk, std::uint32_t number, std::string registry_key)
    : disk_(disk), number_(number), registry_key_(std::move(registry_key)) {
  key_ += is_scratch() ? key_space::scratch : key_space::named;
  append_big_endian(key_, number_);
  prefix_ = key_.view();
  if (is_scratch() || !disk_.get(registry_key_, value_)) return;
  Registration registration = parse_registration(disk_, value_);
  checkpoint_ = std::move(registration.checkpoint);
  first_usage_ = registration.usage;
  is_written_ = true;
}

std::optional<StoredValue> ShardDisk::read(const Address& address) {
  if (!disk_.get(disk_key(address), value_)) return std::nullopt;
  return checked_value(value_);
}

void ShardDisk::read_list(std::string_view list,
                          const std::function<void(std::string_view key, const StoredValue&)>& visit) {
  const std::string_view start = disk_key(Address{.list = list});
  disk_.scan(start, end_of_prefix(start), [&](std::string_view key, std::string_view value) {
    visit(key.substr(start.size()), checked_value(value));
    return true;
  });
}

void ShardDisk::read_timers(std::string_view from, const std::function<bool(std::string_view timer)>& visit) {
  disk_.scan(disk_key(from), end_of_prefix(prefix_), [&](std::string_view key, std::string_view /*value*/) {
    const std::string_view timer = key.substr(prefix_.size());
    if (!parse_timer(timer)) fail("a timer cannot be read");
    return visit(timer);
  });
}

void ShardDisk::wipe() {
  if (is_written_) {
    const std::unique_ptr<Disk::Batch> batch = disk_.new_batch();
    batch->erase_range(prefix_, end_of_prefix(prefix_));
    if (!is_scratch()) batch->erase(registry_key_);
    batch->write();
  }
  is_written_ = false;
  checkpoint_.reset();
}

std::string_view ShardDisk::disk_key(const Address& address) {
  key_.clear();
  key_ += prefix_;
  append_address(key_, address);
  return key_.view();
}

std::string_view ShardDisk::disk_key(std::string_view timer) {
  key_.clear();
  key_ += prefix_;
  key_ += timer;
  return key_.view();
}

StoredValue ShardDisk::checked_value(std::string_view bytes) {
  const std::optional<StoredValue> value = parse_value(bytes);
  if (!value) fail("a value cannot be read");
  return *value;
}

}  // namespace weir::state
