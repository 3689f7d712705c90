#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "base/byte_order.hpp"
#include "functions/aggregates/entries.hpp"
#include "functions/total_order.hpp"

/// COUNT_DISTINCT. Its state is a tag, and then either the values' hashes in rising order or, once there are
/// too many, the registers of a HyperLogLog sketch. Either depends only on the set of values.
namespace weir::functions {
namespace {

constexpr char hashes_tag = 1;
constexpr char sketch_tag = 2;
constexpr std::size_t hash_bytes = sizeof(std::uint64_t);
constexpr std::size_t most_hash_bytes = limits::exact_distinct_values * hash_bytes;

// The first bits of a hash pick a register. It holds the latest place at which the rest had their first 1.
constexpr int index_bits = 12;
constexpr std::size_t register_count = std::size_t{1} << index_bits;
constexpr int highest_rank = 64 - index_bits + 1;
using Registers = std::array<std::uint8_t, register_count>;

/// The output step of SplitMix64.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// Hashes are stored data, so this must give the same on every machine and in every release.
std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = mix(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += hash_bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(hash_bytes, bytes.size() - at));
    hash = mix(hash ^ word);
  }
  return mix(hash);
}

/// At most one part is not empty.
struct Seen {
  std::string_view hashes;
  std::string_view registers;
};

Seen read(std::string_view state, Frame& frame) {
  if (state.empty()) return {};
  const std::string_view body = state.substr(1);
  if (state[0] == hashes_tag && body.size() % hash_bytes == 0 && body.size() <= most_hash_bytes)
    return {.hashes = body};
  if (state[0] == sketch_tag && body.size() == register_count) return {.registers = body};
  fail_damaged(frame);
  return {};
}

std::uint64_t first_of(std::string_view hashes) { return load_little_endian<std::uint64_t>(&hashes.front()); }

/// False, with nothing written, if there are too many.
bool write_hashes(std::string_view a, std::string_view b, Buffer& out) {
  char* const start = out.room(1 + a.size() + b.size());
  *start = hashes_tag;
  char* at = start + 1;
  while (!a.empty() && !b.empty()) {
    const std::uint64_t least = std::min(first_of(a), first_of(b));
    std::memcpy(at, &least, hash_bytes);
    at += hash_bytes;
    if (first_of(a) == least) a.remove_prefix(hash_bytes);
    if (first_of(b) == least) b.remove_prefix(hash_bytes);
  }
  at = std::ranges::copy(a.empty() ? b : a, at).out;
  if (at - (start + 1) > std::ptrdiff_t{most_hash_bytes}) return false;
  out.end_at(at);
  return true;
}

void raise_registers(Registers& registers, Seen seen) {
  for (std::size_t i = 0; i < seen.registers.size(); ++i)
    registers[i] = std::max(registers[i], static_cast<std::uint8_t>(seen.registers[i]));
  for (; !seen.hashes.empty(); seen.hashes.remove_prefix(hash_bytes)) {
    const std::uint64_t hash = first_of(seen.hashes);
    const int rank = std::min(std::countl_zero(hash << index_bits) + 1, highest_rank);
    std::uint8_t& held = registers[hash >> (64 - index_bits)];
    held = std::max(held, static_cast<std::uint8_t>(rank));
  }
}

void write_union(Seen a, Seen b, Buffer& out) {
  if (a.registers.empty() && b.registers.empty() && write_hashes(a.hashes, b.hashes, out)) return;
  Registers registers{};
  raise_registers(registers, a);
  raise_registers(registers, b);
  out += sketch_tag;
  char* const room = out.room(register_count);
  std::memcpy(room, registers.data(), register_count);
  out.end_at(room + register_count);
}

/// What registers that are still empty weigh, given their share, which is below 1.
double empty_weight(double share) {
  double sum = share;
  double factor = 1;
  while (share > 0) {
    share *= share;
    sum += share * factor;
    factor *= 2;
  }
  return sum;
}

/// Ertl's estimator (arXiv:1702.01284). It needs no table of biases, and no logarithm that could differ
/// between machines.
Value estimate(std::string_view registers, Frame& frame) {
  std::array<std::uint32_t, highest_rank + 1> with_rank{};
  for (const char held : registers) {
    const auto rank = static_cast<std::uint8_t>(held);
    if (rank > highest_rank) return fail_damaged(frame);
    ++with_rank[rank];
  }
  if (with_rank[0] == register_count) return fail_damaged(frame);
  constexpr auto size = static_cast<double>(register_count);
  double weight = 0;
  for (int rank = highest_rank; rank > 0; --rank) weight = (weight + with_rank[rank]) / 2;
  weight += size * empty_weight(with_rank[0] / size);
  const double count = size * size / (2 * std::numbers::ln2 * weight);
  constexpr double least = limits::exact_distinct_values + 1;
  return Value::of_integer(std::llround(std::clamp(count, least, 0x1p62)));
}

class DistinctCount final : public Aggregate {
 public:
  explicit DistinctCount(const Type& type)
      : Aggregate(Type(TypeKind::bigint)), packing_{.type = type}, order_(type) {}

  void add(std::string_view state, const Input& input, Buffer& out, Frame& frame) const override {
    if (input.arguments[0].is_null()) {
      out += state;
      return;
    }
    const Value value = order_.canonical(input.arguments[0], frame.arena);
    const auto hash = std::bit_cast<std::array<char, hash_bytes>>(stable_hash(packing_.single(0, value)));
    write_union(read(state, frame), {.hashes = std::string_view(hash.data(), hash.size())}, out);
  }

  void merge(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const override {
    write_union(read(earlier, frame), read(later, frame), out);
  }

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    const Seen seen = read(state, frame);
    if (!seen.registers.empty()) return estimate(seen.registers, frame);
    return Value::of_integer(static_cast<std::int64_t>(seen.hashes.size() / hash_bytes));
  }

 private:
  EntryLayout packing_;
  TotalOrder order_;
};

BoundAggregate bind_distinct_count(AggregateCall& call) {
  call.require_size(1, 1);
  return {.code = std::make_shared<DistinctCount>(call.any_type(0)),
          .arguments = call.take_arguments(1),
          .has_nested_state = true};
}

}  // namespace

std::vector<AggregateFunction> distinct_count_aggregates() {
  return {
      {.name = "COUNT_DISTINCT",
       .summary =
           "The number of distinct values. Up to 512 are counted exactly, by their 64-bit hashes. More "
           "are estimated by HyperLogLog in 4 KiB, with a standard error of 1.6%. The same values give "
           "the same estimate in any order, but not the one that ksqlDB gives. Streams only.",
       .signatures = {"(x T) -> BIGINT"},
       .examples = {{"COUNT_DISTINCT(x)", "'a', 'b', NULL, 'a'", "CAST(2 AS BIGINT)"}},
       .bind = bind_distinct_count},
  };
}

}  // namespace weir::functions
