#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <string_view>

#include "targets.hpp"

namespace weir::fuzz {
namespace {

// A seed that weir refuses would leave the fuzzer at the first check, with nothing to say so.
TEST(Fuzz, EachTargetAcceptsItsSeeds) {
  const std::map<std::string, bool (*)(std::string_view)> targets = {
      {"avro", avro_target},
      {"avro_data", avro_data_target},
      {"csv", csv_target},
      {"expression", expression_target},
      {"jsonschema", jsonschema_target},
      {"protobuf_data", protobuf_data_target},
      {"sql", sql_target},
      {"thrift", thrift_target},
      {"thrift_data", thrift_data_target},
  };
  for (const auto& [name, target] : targets) {
    int seeds = 0;
    for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/seeds/" + name)) {
      SCOPED_TRACE(entry.path().string());
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string seed(std::istreambuf_iterator<char>(file), {});
      EXPECT_TRUE(target(seed));
      ++seeds;
    }
    EXPECT_GT(seeds, 0) << name;
    EXPECT_FALSE(target("\xFF\xFF\xFF")) << name;
  }
}

}  // namespace
}  // namespace weir::fuzz
