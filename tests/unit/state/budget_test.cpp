#include "state/budget.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <functional>
#include <memory>
#include <thread>

#include "state/folder.hpp"
#include "state/memory_limit.hpp"
#include "state/storage.hpp"
#include "state/support.hpp"

#ifdef __SANITIZE_ADDRESS__
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace weir::state {
namespace {

std::int64_t heap_in_use() {
#ifdef __SANITIZE_ADDRESS__
  return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#else
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing else allocates meanwhile
  const struct mallinfo heap = ::mallinfo();
  return std::int64_t{heap.uordblks} + heap.hblkhd;
#endif
}

TEST(Budget, LongValuesCountWithTheSizeClassThatTheyTake) {
  EXPECT_EQ(allocated_bytes(129), 160U);
  EXPECT_EQ(allocated_bytes(256), 256U);
  EXPECT_EQ(allocated_bytes(257), 320U);
  EXPECT_EQ(allocated_bytes(4097), 5120U);
}

TEST(Budget, ShardsCountWhatTheHeapHolds) {
  using Add = std::function<void(Shard&, const std::string&)>;
  const std::string padding(100, 'p');
  const std::vector<Add> ways = {
      [](Shard& shard, const std::string& key) { shard.put(key, "v", never); },
      [&](Shard& shard, const std::string& key) { shard.put(key + padding, padding, 1); },
      [](Shard& shard, const std::string& key) { shard.put_item("list", key, "v", 1); },
      [&](Shard& shard, const std::string& key) { shard.put_item(key + padding, "k", "v", never); }};
  for (const Add& add : ways) {
    const auto storage = open_temporary(4 * mebibyte);
    auto shard = storage->open_scratch();
    const std::int64_t before = heap_in_use();
    for (int number = 0; number < 20'000 && !storage->is_over_budget(); ++number)
      add(*shard, std::to_string(number));
    const double part = static_cast<double>(heap_in_use() - before) / mebibyte;
    EXPECT_TRUE(storage->is_over_budget());
    EXPECT_GT(part, 0.8);
    EXPECT_LT(part, 1.05);
    shard.reset();
    EXPECT_FALSE(storage->is_over_budget());
  }
}

TEST(Budget, MemoryStaysFlatWithoutSavesWhileWindowsComeAndGo) {
  const auto storage = open_temporary(mebibyte / 2);
  const auto shard = storage->open_scratch();
  const std::int64_t before = heap_in_use();
  for (std::int64_t time = 0; time < 5000; ++time) {
    shard->put(std::to_string(time), "window", time + 20);
    shard->put_item(std::to_string(time), "k", "row", time + 20);
    shard->put("pushed on", "v", time + 1'000'000);
    shard->put("erased", "v", time + 1'000'000);
    shard->erase("erased");
    while (shard->next_due() <= time) shard->take_due();
    ASSERT_FALSE(storage->is_over_budget());
  }
  EXPECT_LT(heap_in_use() - before, 32 << 10);
}

/// Counts each key twice, and expires them all, within a budget that holds few of them.
void count_and_expire(Storage& storage) {
  constexpr int keys = 4000;
  const auto shard = storage.open_scratch();
  int spills = 0;
  const auto relieve = [&] {
    if (!storage.is_over_budget()) return;
    shard->save({});
    shard->trim();
    ++spills;
  };
  for (int step = 0; step < 2 * keys; ++step) {
    const std::string key = std::to_string(step % keys);
    shard->put(key, std::string(shard->get(key).value_or("")) + "+", step);
    relieve();
  }
  for (int number = 0; number < keys; ++number) {
    ASSERT_EQ(shard->next_due(), keys + number);
    const Shard::Due due = shard->take_due();
    ASSERT_EQ(due.key, std::to_string(number));
    ASSERT_EQ(due.value, "++");
    relieve();
  }
  EXPECT_EQ(shard->next_due(), never);
  EXPECT_GT(spills, 3);
}

TEST(Budget, ThreadsSpillToOneDisk) {
  const auto storage = open_temporary(mebibyte);
  {
    const std::jthread other([&] { count_and_expire(*storage); });
    count_and_expire(*storage);
  }
  EXPECT_FALSE(storage->is_over_budget());
}

TEST(Budget, TrimmingAgainAndAgainGivesBackEverything) {
  const auto storage = open_in_memory(make_memory_disk(), 4096);
  const auto shard = storage->open("q", 0);
  for (int number = 0; number < 1000; ++number) {
    shard->put(std::to_string(number), "v", number);
    shard->put_item(std::to_string(number), "k", "v", number);
  }
  shard->save({});
  EXPECT_TRUE(storage->is_over_budget());
  for (int count = 0; count < 14; ++count) shard->trim();
  EXPECT_FALSE(storage->is_over_budget());
}

class DefaultMemory : public testing::Test {
 protected:
  void set(const char* file, std::string_view text) const { write_file(root.path() / file, text); }
  [[nodiscard]] std::size_t mebibytes() const {
    return default_memory_bytes(root.path(), 4096 * mebibyte) / mebibyte;
  }

  Folder root;
};

TEST_F(DefaultMemory, IsAQuarterOfTheMachine) {
  EXPECT_EQ(mebibytes(), 1024U);
  set("proc/self/cgroup", "junk\n\n:\n");
  set("sys/fs/cgroup/memory.max", "junk");
  EXPECT_EQ(mebibytes(), 1024U);
  EXPECT_GE(default_memory_bytes(), least_memory_bytes);
}

TEST_F(DefaultMemory, FollowsTheLeastLimitOfAGroupAndItsAncestors) {
  set("proc/self/cgroup", "0::/pods/one\n");
  set("sys/fs/cgroup/pods/one/memory.max", "max\n");
  set("sys/fs/cgroup/pods/two/memory.max", "1\n");
  EXPECT_EQ(mebibytes(), 1024U);
  set("sys/fs/cgroup/pods/memory.max", "1073741824\n");
  EXPECT_EQ(mebibytes(), 256U);
  set("sys/fs/cgroup/pods/one/memory.max", "536870912\n");
  EXPECT_EQ(mebibytes(), 128U);
  set("sys/fs/cgroup/memory.max", "4096\n");
  EXPECT_EQ(mebibytes(), least_memory_bytes / mebibyte);
}

TEST_F(DefaultMemory, ReadsVersionOneGroups) {
  set("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n");
  set("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  set("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
  EXPECT_EQ(mebibytes(), 1024U);
  set("sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n");
  EXPECT_EQ(mebibytes(), 256U);
  set("sys/fs/cgroup/memory/docker/abc/memory.limit_in_bytes", "536870912\n");
  EXPECT_EQ(mebibytes(), 128U);
}

}  // namespace
}  // namespace weir::state
