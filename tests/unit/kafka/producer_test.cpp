#include "transport/kafka/producer.hpp"

#include <gtest/gtest.h>

#include <string>
#include <utility>

namespace weir::kafka {
namespace {

TEST(ChoosePartition, AWindowedKeyGoesWhereJavaPutsItsInnerKey) {
  for (const auto& [inner, partition] : {std::pair{"dock-1", 1}, {"dock-2", 5}, {"dock-5", 4}}) {
    for (const int window_bytes : {8, 16}) {
      const std::string key = inner + std::string(static_cast<std::size_t>(window_bytes), '\7');
      EXPECT_EQ(choose_partition({.key = key, .window_bytes = static_cast<std::uint8_t>(window_bytes)}, 6),
                partition);
    }
  }
}

TEST(ChoosePartition, ARecordOfAnInternalTopicGoesWhereItSays) {
  EXPECT_EQ(choose_partition({.source_partition = 7, .partition = 3, .key = "dock-1"}, 6), 3);
}

TEST(ChoosePartition, ARecordWithoutAKeyFollowsItsSource) {
  EXPECT_EQ(choose_partition({.source_partition = 7}, 6), 1);
  EXPECT_EQ(choose_partition({.source_partition = 7, .key = ""}, 6), RD_KAFKA_PARTITION_UA);
}

}  // namespace
}  // namespace weir::kafka
