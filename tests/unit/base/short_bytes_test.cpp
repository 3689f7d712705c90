#include "base/short_bytes.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace weir {
namespace {

TEST(ShortBytes, EveryByteOfEveryLengthIsCopiedAndCompared) {
  const std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  for (std::size_t size = 0; size <= letters.size(); ++size) {
    const std::string_view bytes = letters.substr(0, size);
    std::vector<char> copy(size);
    ASSERT_EQ(copy_bytes(bytes, copy.data()), copy.data() + size);
    ASSERT_EQ(std::string(copy.begin(), copy.end()), bytes);
    ASSERT_TRUE(are_same(bytes, {copy.data(), size}));
    for (std::size_t at = 0; at < size; ++at) {
      ASSERT_FALSE(are_same(bytes, std::string(bytes).replace(at, 1, "\xff")));
      ASSERT_FALSE(are_same(std::string(at, 'a'), std::string(size, 'a')));
    }
  }
}

}  // namespace
}  // namespace weir
