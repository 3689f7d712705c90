#include "state/memory_disk.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace weir::state {

class MemoryDisk::MemoryBatch final : public Batch {
 public:
  explicit MemoryBatch(MemoryDisk& disk) : disk_(disk) {}

  void put(std::string_view key, std::string_view value) override {
    changes_.push_back({.key = std::string(key), .value = std::string(value)});
  }
  void erase(std::string_view key) override { erase_range(key, std::string(key) + '\0'); }
  void erase_range(std::string_view from, std::string_view to) override {
    changes_.push_back({.key = std::string(from), .erase_to = std::string(to)});
  }

  void write() override {
    const std::scoped_lock lock(disk_.mutex_);
    auto& values = disk_.values_;
    for (Change& change : changes_) {
      if (change.erase_to) {
        values.erase(values.lower_bound(change.key), values.lower_bound(*change.erase_to));
      } else {
        values.insert_or_assign(std::move(change.key), std::move(change.value));
      }
    }
    changes_.clear();
  }

 private:
  struct Change {
    std::string key;
    std::string value;
    std::optional<std::string> erase_to;
  };

  MemoryDisk& disk_;
  std::vector<Change> changes_;
};

bool MemoryDisk::get(std::string_view key, std::string& value) {
  const std::scoped_lock lock(mutex_);
  const auto found = values_.find(key);
  if (found == values_.end()) return false;
  value = found->second;
  return true;
}

void MemoryDisk::scan(std::string_view from, std::string_view to, const Visitor& visit) {
  const std::scoped_lock lock(mutex_);
  for (auto at = values_.lower_bound(from); at != values_.end() && at->first < to; ++at) {
    if (!visit(at->first, at->second)) return;
  }
}

std::unique_ptr<Disk::Batch> MemoryDisk::new_batch() { return std::make_unique<MemoryBatch>(*this); }

}  // namespace weir::state
