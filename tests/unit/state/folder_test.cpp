#include "state/folder.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <memory>

#include "state/rocks_disk.hpp"
#include "state/storage.hpp"
#include "state/support.hpp"

namespace weir::state {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Folders : public testing::Test {
 protected:
  [[nodiscard]] std::unique_ptr<Storage> open() const { return open_folder(path, least_memory_bytes); }

  void fill() const {
    {
      const auto storage = open();
      const auto shard = storage->open("q", 0);
      for (int number = 0; number < 1000; ++number) shard->put(std::to_string(number), "value", never);
      shard->save({.offset = 1000});
    }
    // This also moves the write-ahead log to a table.
    ASSERT_EQ(open()->open("q", 0)->get("0"), "value");
  }

  [[nodiscard]] fs::path file(std::string_view part) const {
    for (const fs::directory_entry& entry : fs::directory_iterator(path / "weir.rocksdb")) {
      if (entry.path().filename().string().contains(part)) return entry.path();
    }
    ADD_FAILURE() << "no file has " << part << " in its name";
    return path / "missing";
  }

  void expect_emptied() const {
    testing::internal::CaptureStderr();
    const auto storage = open();
    const std::string warning = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(warning.contains(path.string()) && warning.contains("corrupt")) << warning;
    EXPECT_FALSE(storage->open("q", 0)->checkpoint());
  }

  void write_directly(const std::function<void(Disk::Batch&)>& change) const {
    const auto disk = open_rocks_disk(std::make_shared<Folder>(path), least_memory_bytes);
    const auto batch = disk->new_batch();
    change(*batch);
    batch->write();
  }

  Folder parent;
  fs::path path = parent.path() / "made" / "state";
};

TEST_F(Folders, AreUsedByOneAtATime) {
  auto first = open();
  EXPECT_EQ(error_of([&] { return open(); }),
            "the state folder " + path.string() + " is in use by another process");
  first.reset();
  EXPECT_NE(open(), nullptr);
}

TEST_F(Folders, AreEmptiedIfAFileIsJunkOrMissing) {
  write_file(path / "LOG", "mine");
  write_file(path / "20260101.log", "mine");
  for (const std::string_view part : {"CURRENT", "MANIFEST", ".sst"}) {
    SCOPED_TRACE(part);
    fill();
    write_file(file(part), std::string(100, 'j'));
    expect_emptied();
    fill();
    write_file(file(part), "");
    expect_emptied();
    fill();
    fs::remove(file(part));
    expect_emptied();
  }
  EXPECT_EQ(fs::file_size(path / "LOG"), 4U);
  EXPECT_EQ(fs::file_size(path / "20260101.log"), 4U);
}

TEST_F(Folders, AreEmptiedIfEverythingIsJunk) {
  fill();
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) write_file(entry.path(), "junk\n");
  }
  expect_emptied();
  fs::remove_all(path / "weir.rocksdb");
  write_file(path / "weir.rocksdb", "junk\n");
  expect_emptied();
}

TEST_F(Folders, CorruptionThatIsMetLaterEmptiesThemAtTheNextOpening) {
  fill();
  std::fstream(file(".sst"), std::ios::in | std::ios::out) << "junk over the first block";
  {
    const auto storage = open();
    const auto shard = storage->open("q", 0);
    EXPECT_THROW(static_cast<void>(shard->get("0")), CorruptState);
  }
  expect_emptied();
  fill();
}

TEST_F(Folders, AValueThatWeirDidNotWriteIsCorruption) {
  fill();
  write_directly([](Disk::Batch& batch) { batch.put("n\0\0\0\0\1k"s, "junk"); });
  EXPECT_THROW(static_cast<void>(open()->open("q", 0)->get("k")), CorruptState);
  expect_emptied();
}

TEST_F(Folders, OfALaterVersionOrAnotherProgramAreRefusedAndKept) {
  fill();
  write_directly([](Disk::Batch& batch) { batch.put("v", "\0\0\0\2"s); });
  EXPECT_EQ(
      error_of([&] { return open(); }),
      "the state folder " + path.string() + " has format version 2, and this weir reads up to version 1");
  write_directly([](Disk::Batch& batch) { batch.erase("v"); });
  EXPECT_TRUE(error_of([&] { return open(); }).ends_with("holds a database that weir did not make"));
  write_directly([](Disk::Batch& batch) { batch.put("v", "\0\0\0\1"s); });
  EXPECT_EQ(open()->open("q", 0)->get("0"), "value");
}

TEST_F(Folders, AFileInTheirPlaceIsRefusedAndKept) {
  write_file(path, "mine");
  EXPECT_TRUE(error_of([&] { return open(); }).starts_with("cannot use the state folder " + path.string()));
  EXPECT_EQ(fs::file_size(path), 4U);
}

TEST_F(Folders, AWriteThatFindsNoRoomNamesTheCauseAndLosesNothingSaved) {
  fill();
  {
    const auto storage = open();
    const auto shard = storage->open("q", 0);
    shard->put("0", std::string(mebibyte, 'x'), never);

    rlimit usual{};
    ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit small{.rlim_cur = mebibyte / 2, .rlim_max = usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
    const std::string error = error_of([&] { shard->save({.offset = 1001}); });
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &usual), 0);
    static_cast<void>(std::signal(SIGXFSZ, handler));
    EXPECT_TRUE(error.starts_with("cannot write the state folder") && error.contains("File too large"))
        << error;
  }
  const auto storage = open();
  const auto shard = storage->open("q", 0);
  ASSERT_TRUE(shard->checkpoint());
  EXPECT_EQ(shard->checkpoint()->offset, 1000);
  EXPECT_EQ(shard->get("0"), "value");
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
class TemporaryFolders : public Folders {
 protected:
  void SetUp() override {
    if (const char* usual = std::getenv("TMPDIR")) usual_ = usual;
    ::setenv("TMPDIR", path.c_str(), 1);
  }
  void TearDown() override { usual_ ? ::setenv("TMPDIR", usual_->c_str(), 1) : ::unsetenv("TMPDIR"); }

 private:
  std::optional<std::string> usual_;
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(TemporaryFolders, AreMadeAtTheFirstWriteAndDeletedAtTheEnd) {
  fs::create_directories(path);
  auto storage = open_temporary(least_memory_bytes);
  auto shard = storage->open_scratch();
  shard->save({});
  shard->put("k", "v", 1);
  shard->trim();
  EXPECT_EQ(shard->get("other"), std::nullopt);
  storage->open_scratch().reset();
  EXPECT_TRUE(fs::is_empty(path));

  shard->save({});
  EXPECT_FALSE(fs::is_empty(path));
  shard.reset();
  storage.reset();
  EXPECT_TRUE(fs::is_empty(path));
}

TEST_F(TemporaryFolders, ThatCannotBeMadeNameTheCause) {
  const auto storage = open_temporary(least_memory_bytes);
  const auto shard = storage->open_scratch();
  shard->put("k", "v", 1);
  EXPECT_EQ(error_of([&] { shard->save({}); }),
            "cannot make a folder in " + path.string() +
                " for state that outgrows memory: No such file or directory");
}

}  // namespace
}  // namespace weir::state
