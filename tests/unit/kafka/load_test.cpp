#include "transport/kafka/load.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace weir::kafka {
namespace {

using Texts = std::vector<std::string>;

class NoConsole final : public runtime::Console {
 public:
  void show(std::span<const runtime::ConsoleRow> /*rows*/) override {}
  [[nodiscard]] bool satisfied() const override { return false; }
};

/// Gives two rows at a time, and fails at the row "!".
class ListFile final : public RowFile {
 public:
  ListFile(Texts texts, std::optional<std::string> lasting_name)
      : texts_(std::move(texts)), facts_{.name = "list", .lasting_name = std::move(lasting_name)} {}

  [[nodiscard]] const Facts& facts() const override { return facts_; }
  [[nodiscard]] std::optional<RowBatch> read(std::atomic<std::uint64_t>& /*progress*/) override {
    if (next_ == texts_.size()) return std::nullopt;
    if (texts_[next_] == "!") throw RunError("unreadable");
    RowBatch batch;
    while (next_ < texts_.size() && batch.rows.size() < 2)
      batch.rows.push_back({.record = {.value = texts_[next_++]}});
    return batch;
  }
  void cut_short() override {}

 private:
  Texts texts_;
  Facts facts_;
  std::size_t next_ = 0;
};

class LoadTest : public testing::Test {
 protected:
  /// One run, which commits a row at a time until it has written `most`.
  void drive(Load& load, std::size_t most) {
    written.clear();
    load.catch_up(bookmarks);
    while (written.size() < most && !load.is_complete()) {
      const std::span<const InputRow> rows = load.pending();
      if (rows.empty()) continue;
      const Record& record = rows.front().record;
      written.emplace_back(record.value ? std::string(*record.value) : std::to_string(record.offset));
      for (const auto& [key, bookmark] : load.bookmarks_after(1))
        bookmarks[key] = Bookmark::decode(bookmark.encode()).value();
      EXPECT_EQ(load.catch_up(bookmarks), 1U);
    }
  }

  Texts file(Texts texts, std::size_t most = 100, std::optional<std::string> name = "a.jsonl") {
    const runtime::Topology topology{.topics = {{.name = "t"}}};
    ListFile source(std::move(texts), std::move(name));
    drive(*load_file(topology, source, next_identity(), run), most);
    return written;
  }

  /// Gives the positions of the rows that were written.
  Texts literals(Texts texts) {
    runtime::Topology topology{.topics = {{.name = "t"}}};
    topology.topics.front().literal_rows = std::move(texts);
    drive(*load_literals(topology, 0, next_identity()), 100);
    return written;
  }

  LoadIdentity next_identity() { return {.group = "g", .instance = "i", .writer = std::to_string(++runs)}; }

  NoConsole console;
  runtime::Run run{{}, console};
  Bookmarks bookmarks;
  Texts written;
  int runs = 0;
};

TEST_F(LoadTest, AFileGoesOnFromItsBookmark) {
  EXPECT_EQ(file({"a", "b", "c", "d"}, 3), (Texts{"a", "b", "c"}));
  EXPECT_EQ(file({"a", "b", "c", "other"}), Texts{"other"});
  EXPECT_EQ(file({"a", "b", "c", "other"}), Texts{});
  EXPECT_EQ(file({"a", "b", "c", "other", "e"}), Texts{"e"});
  EXPECT_EQ(file({"a"}, 100, "b.jsonl"), Texts{"a"});
}

TEST_F(LoadTest, AFileWhoseLoadedPartChangedIsRefused) {
  file({"ab", "c", "d"});
  for (const Texts& changed : {Texts{}, Texts{"ab", "c"}, Texts{"ab", "C", "d"}, Texts{"a", "bc", "d"},
                               Texts{"c", "ab", "d", "e"}}) {
    EXPECT_THROW(file(changed), RunError);
    EXPECT_EQ(written, Texts{});
  }
}

TEST_F(LoadTest, TheRowsBeforeAFailureOfTheFileAreWritten) {
  EXPECT_THROW(file({"a", "b", "!"}), RunError);
  EXPECT_EQ(written, (Texts{"a", "b"}));
}

TEST_F(LoadTest, EachPipeStartsAfresh) {
  EXPECT_EQ(file({"a", "b"}, 100, std::nullopt), (Texts{"a", "b"}));
  EXPECT_EQ(file({"a", "b", "c"}, 100, std::nullopt), (Texts{"a", "b", "c"}));
}

TEST_F(LoadTest, LiteralRowsAreKnownByTheirText) {
  EXPECT_EQ(literals({"a", "b"}), (Texts{"0", "1"}));
  EXPECT_EQ(literals({"b", "new", "a"}), Texts{"1"});
}

TEST(Bookmark, ItsStoredFormNeverChanges) {
  EXPECT_EQ((Bookmark{.rows = 12, .fingerprint = 255, .writer = "w"}.encode()),
            "weir-load 1 12 00000000000000ff w");
  EXPECT_EQ(Fingerprint::of("row"), "91636389733b333e");
  for (const char* foreign : {"", "{}", "weir-load 2 1 0 w", "weir-load 1 -1 0 w", "weir-load 1 1"})
    EXPECT_EQ(Bookmark::decode(foreign), std::nullopt) << foreign;
}

}  // namespace
}  // namespace weir::kafka
