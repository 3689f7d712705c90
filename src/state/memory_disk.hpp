#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "state/disk.hpp"

namespace weir::state {

class MemoryDisk final : public Disk {
 public:
  [[nodiscard]] bool get(std::string_view key, std::string& value) override;
  void scan(std::string_view from, std::string_view to, const Visitor& visit) override;
  [[nodiscard]] std::unique_ptr<Batch> new_batch() override;
  [[nodiscard]] std::string describe() const override { return "the state in memory"; }
  void mark_corrupt() override {}

 private:
  class MemoryBatch;

  std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace weir::state
