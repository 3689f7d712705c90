#include "state/rocks_disk.hpp"

#include <fmt/format.h>
#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>
#include <rocksdb/write_buffer_manager.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "base/error.hpp"

namespace weir::state {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = kibibyte * kibibyte;

rocksdb::Options make_options(std::size_t memory_bytes) {
  const std::shared_ptr<rocksdb::Cache> cache = rocksdb::NewLRUCache(memory_bytes);
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = cache;
  // In partitions, indexes and filters can leave the cache a block at a time.
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kLZ4Compression;
  options.write_buffer_manager = std::make_shared<rocksdb::WriteBufferManager>(memory_bytes / 2, cache);
  // One fills while one is flushed. This bounds the write-ahead log too.
  options.write_buffer_size = std::min(memory_bytes / 4, 64 * mebibyte);
  options.max_write_buffer_number = 2;
  // The first read of each key finds nothing.
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.03;

  options.max_background_jobs = 2;
  options.max_file_opening_threads = 1;
  options.max_open_files = 256;
  options.compaction_readahead_size = 256 * kibibyte;
  options.allow_fallocate = false;
  options.max_manifest_file_size = 4 * mebibyte;
  options.max_bgerror_resume_count = 0;  // a disk that fails ends the run

  options.info_log_level = rocksdb::WARN_LEVEL;
  options.max_log_file_size = mebibyte;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

class RocksDisk final : public Disk {
 public:
  /// With no folder, it makes a temporary one.
  RocksDisk(std::shared_ptr<const Folder> folder, std::size_t memory_bytes)
      : folder_(std::move(folder)), memory_bytes_(memory_bytes), is_temporary_(!folder_) {
    if (!is_temporary_) start();
  }

  bool get(std::string_view key, std::string& value) override {
    if (!is_started_) return false;
    const rocksdb::Status status = db_->Get(read_options_, key, &value);
    if (status.IsNotFound()) return false;
    check(status, "read");
    return true;
  }

  void scan(std::string_view from, std::string_view to, const Visitor& visit) override {
    if (!is_started_) return;
    const rocksdb::Slice end(to);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &end;
    const std::unique_ptr<rocksdb::Iterator> at(db_->NewIterator(options));
    at->Seek(from);
    while (at->Valid() && visit(at->key().ToStringView(), at->value().ToStringView())) at->Next();
    check(at->status(), "read");
  }

  std::unique_ptr<Batch> new_batch() override { return std::make_unique<RocksBatch>(*this); }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("the {}state folder {}", is_temporary_ ? "temporary " : "",
                       folder_ ? folder_->path().string() : "");
  }

  void mark_corrupt() override {
    if (!is_temporary_) folder_->mark_corrupt();
  }

 private:
  class RocksBatch final : public Batch {
   public:
    explicit RocksBatch(RocksDisk& disk) : disk_(disk) {}

    void put(std::string_view key, std::string_view value) override {
      disk_.check(batch_.Put(key, value), "write");
    }
    void erase(std::string_view key) override { disk_.check(batch_.Delete(key), "write"); }
    void erase_range(std::string_view from, std::string_view to) override {
      disk_.check(batch_.DeleteRange(from, to), "write");
    }

    void write() override {
      if (batch_.Count() == 0) return;
      if (!disk_.is_started_) disk_.start();
      rocksdb::WriteOptions options;
      options.disableWAL = disk_.is_temporary_;
      disk_.check(disk_.db_->Write(options, &batch_), "write");
      batch_.Clear();
    }

   private:
    RocksDisk& disk_;
    rocksdb::WriteBatch batch_;
  };

  void start() {
    const std::scoped_lock lock(starting_);
    if (is_started_) return;
    if (!folder_) folder_ = std::make_shared<Folder>();
    std::error_code error;
    const bool is_new = !std::filesystem::exists(folder_->database() / "CURRENT", error) && !error;
    if (is_new && folder_->has_data()) fail_as_corrupt(*this, "its CURRENT file is missing");

    rocksdb::Options options = make_options(memory_bytes_);
    options.create_if_missing = is_new;
    options.avoid_flush_during_shutdown = is_temporary_;
    check(rocksdb::DB::Open(options, folder_->database().string(), &db_), "open");
    is_started_ = true;
  }

  void check(const rocksdb::Status& status, std::string_view action) {
    if (status.ok()) return;
    if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound()) {
      fail_as_corrupt(*this, status.ToString());
    }
    std::string hint;
    if (status.IsNoSpace()) {
      hint = fmt::format("make room on its disk, or choose another with {}",
                         is_temporary_ ? "TMPDIR" : "--state-dir");
    }
    throw RunError(fmt::format("cannot {} {}: {}", action, describe(), status.ToString()), hint);
  }

  std::shared_ptr<const Folder> folder_;
  std::size_t memory_bytes_;
  bool is_temporary_;
  rocksdb::ReadOptions read_options_;
  std::mutex starting_;
  std::atomic<bool> is_started_ = false;
  std::unique_ptr<rocksdb::DB> db_;  // closed before the folder goes
};

}  // namespace

std::unique_ptr<Disk> open_rocks_disk(std::shared_ptr<const Folder> folder, std::size_t memory_bytes) {
  return std::make_unique<RocksDisk>(std::move(folder), memory_bytes);
}

std::unique_ptr<Disk> make_temporary_rocks_disk(std::size_t memory_bytes) {
  return std::make_unique<RocksDisk>(nullptr, memory_bytes);
}

}  // namespace weir::state
