#include "runtime/placement.hpp"

#include "base/byte_order.hpp"

namespace weir::runtime {

// MurmurHash2, with Kafka's seed. librdkafka has it too, but a run on files does not link that.
std::int32_t partition_of_key(std::string_view key, std::int32_t partitions) {
  constexpr std::uint32_t seed = 0x9747b28c;
  constexpr std::uint32_t multiplier = 0x5bd1e995;
  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    std::uint32_t word = load_little_endian<std::uint32_t>(&key.front()) * multiplier;
    word = (word ^ (word >> 24U)) * multiplier;
    hash = (hash * multiplier) ^ word;
  }
  for (std::size_t i = 0; i < key.size(); ++i)
    hash ^= std::uint32_t{static_cast<unsigned char>(key[i])} << (8 * i);
  if (!key.empty()) hash *= multiplier;
  hash = (hash ^ (hash >> 13U)) * multiplier;
  hash ^= hash >> 15U;
  return static_cast<std::int32_t>(hash & INT32_MAX) % partitions;
}

}  // namespace weir::runtime
