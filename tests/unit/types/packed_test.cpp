#include "types/packed.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "types/decimal.hpp"

namespace weir::packed {
namespace {

using namespace std::string_view_literals;
using enum TypeKind;

/// Distinct values of a type. Those of scalars but DECIMAL are in rising order.
struct Samples {
  Type type;
  std::vector<Value> values;
};

bool same(Value a, Value b, const Type& type) {
  if (a.is_null() || b.is_null()) return a.is_null() == b.is_null();
  if (type.is(double_precision))
    return std::bit_cast<std::int64_t>(a.as_double()) == std::bit_cast<std::int64_t>(b.as_double());
  if (type.is(decimal)) return a.as_decimal() == b.as_decimal() && b.as_decimal().scale() == type.scale();
  if (type.is(string) || type.is(bytes)) return a.as_text() == b.as_text();
  if (!type.is_nested()) return a.as_integer() == b.as_integer();
  std::size_t position = 0;
  return std::ranges::equal(a.as_items(), b.as_items(), [&](Value left, Value right) {
    return same(left, right, type.fields()[position++ % type.fields().size()].type);
  });
}

std::string packed_value(Value value, const Type& type) {
  Buffer out;
  put(out, value, type);
  return std::string(out.view());
}

std::string packed_key(Value value, const Type& type) {
  Buffer out;
  const Field column{.type = type};
  put_key(out, {&value, 1}, {&column, 1});
  return std::string(out.view());
}

std::string hex(std::string_view packed) {
  std::string text;
  for (const char byte : packed) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

Value whole(std::int64_t number) { return Value::of_integer(number); }
Value text(std::string_view content) { return Value::of_text(content); }

class Packed : public testing::Test {
 protected:
  Value exact(std::string_view digits) { return Decimal::parse(digits)->stored_in(arena); }

  Value items(const std::vector<Value>& values) {
    const std::span<Value> kept = arena.array<Value>(values.size());
    std::ranges::copy(values, kept.begin());
    return Value::of_items(kept);
  }

  Value read_key(Reader& reader, const Type& type) {
    const Field column{.type = type};
    Value value;
    reader.key({&column, 1}, {&value, 1}, arena);
    return value;
  }

  static std::vector<Samples> ordered() {
    std::vector<std::int64_t> edges = {INT64_MIN, INT64_MAX, 191, 192, 193};
    for (int bit = 0; bit < 63; ++bit) {
      const std::int64_t power = std::int64_t{1} << bit;
      edges.insert(edges.end(), {-power - 1, -power, power - 1, power});
    }
    std::ranges::sort(edges);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    std::vector<Value> numbers(1);
    numbers.reserve(edges.size() + 1);
    for (const std::int64_t edge : edges) numbers.push_back(whole(edge));

    using Limits = std::numeric_limits<double>;
    std::vector<Value> doubles(1);
    for (const double number :
         {-Limits::infinity(), Limits::lowest(), -1.5, -Limits::denorm_min(), -0.0, 0.0, Limits::denorm_min(),
          1.0, 1.5, Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
      doubles.push_back(Value::of_double(number));
    }
    static const std::string long_text(300, 'z');
    return {
        {Type(null), {{}}},
        {Type(boolean), {{}, Value::of_boolean(false), Value::of_boolean(true)}},
        {Type(integer), {{}, whole(INT32_MIN), whole(0), whole(INT32_MAX)}},
        {Type(bigint), numbers},
        {Type(timestamp), numbers},
        {Type(date), {{}, whole(-719'162), whole(20'000)}},
        {Type(TypeKind::time), {{}, whole(0), whole(86'399'999)}},
        {Type(double_precision), doubles},
        {Type(string), {{}, text(""), text("a"), text("ab"), text("b"), text(long_text), text("é")}},
        {Type(bytes),
         {{},
          text(""),
          text("\0"sv),
          text("\0\0"sv),
          text("\0\1"sv),
          text("\1"),
          text("\1\0"sv),
          text("\1\1"),
          text("\1\2"),
          text("\2"),
          text("\xff"),
          text("\xff\0"sv)}},
    };
  }

  /// Of every type that a key may have.
  std::vector<Samples> keys() {
    std::vector<Samples> all = ordered();
    all.push_back({Type::decimal(76, 2),
                   {{}, exact("0"), exact("1.5"), exact("15"), exact("-0.01"), exact(std::string(74, '9'))}});
    all.push_back({Type::array(Type(string)),
                   {{},
                    items({}),
                    items({Value()}),
                    items({text("")}),
                    items({text("a"), text("b")}),
                    items({text("ab"), text("")}),
                    items({text("a\0b"sv)})}});
    all.push_back({Type::structure({}), {{}, items({})}});
    all.push_back(
        {Type::structure(
             {{.name = "A", .type = Type::array(Type(integer))}, {.name = "B", .type = Type::decimal(3, 1)}}),
         {{}, items({{}, {}}), items({items({}), exact("1")}), items({items({whole(1), {}}), {}})}});
    return all;
  }

  std::vector<Samples> values() {
    std::vector<Samples> all = keys();
    all.push_back({Type::map(Type(string), Type::array(Type(bigint))),
                   {{}, items({}), items({text("b"), items({whole(-1)}), text("a"), {}})}});
    return all;
  }

  Arena arena;
};

TEST_F(Packed, ValuesComeBack) {
  for (const auto& [type, samples] : values()) {
    for (const Value value : samples) {
      const std::string written = packed_value(value, type);
      SCOPED_TRACE(type.to_string() + " " + hex(written));
      const std::string followed = written + "rest";
      Reader reader(followed);
      EXPECT_TRUE(same(value, reader.value(type, arena), type));
      EXPECT_EQ(reader.rest(), "rest");
      Reader skipper(followed);
      EXPECT_EQ(skipper.skip(type), written);
      EXPECT_EQ(skipper.rest(), "rest");
    }
  }
}

TEST_F(Packed, NumbersHaveTheBytesOfAnyValue) {
  const auto expect_the_same = [](const Numbers& numbers, Value value, const Type& type, bool has_null) {
    const std::string written = packed_value(value, type);
    SCOPED_TRACE(type.to_string() + " " + hex(written));
    Buffer out;
    numbers.put(out, value);
    EXPECT_EQ(out.view(), written);
    std::array<Value, Numbers::most> room;
    EXPECT_TRUE(same(has_null ? Value() : value, numbers.read(written, room), type));
    EXPECT_TRUE(numbers.read(written.substr(0, written.size() - 1), room).is_null());
  };
  std::vector<TypeKind> kinds;
  for (const auto& [type, samples] : ordered()) {
    const std::optional<Numbers> alone = Numbers::of(type);
    if (!alone) continue;
    kinds.push_back(type.kind());
    std::vector<Field> fields(Numbers::most, {.type = type});
    fields.front().type = Type(bigint);
    const Type record = Type::structure(fields);
    const Numbers together = Numbers::of(record).value();
    expect_the_same(together, {}, record, /*has_null=*/true);
    for (const Value value : samples) {
      expect_the_same(*alone, value, type, value.is_null());
      std::vector<Value> members(Numbers::most, value);
      members.front() = whole(INT64_MIN);
      expect_the_same(together, items(members), record, value.is_null());
    }
    fields.push_back(fields.back());
    EXPECT_FALSE(Numbers::of(Type::structure(fields)));
  }
  std::ranges::sort(kinds);
  EXPECT_EQ(kinds, (std::vector{boolean, integer, bigint, double_precision, date, timestamp}));
}

TEST_F(Packed, KeysComeBack) {
  for (const auto& [type, samples] : keys()) {
    for (const Value value : samples) {
      const std::string followed = packed_key(value, type) + "rest";
      Reader reader(followed);
      EXPECT_TRUE(same(value, read_key(reader, type), type)) << type.to_string() << " " << hex(followed);
      EXPECT_EQ(reader.rest(), "rest");
    }
  }
}

TEST_F(Packed, RowsComeBack) {
  const std::vector<Field> columns = {{.type = Type(string)}, {.type = Type(bigint)}, {.type = Type(bytes)}};
  const std::vector<Value> row = {text("a"), {}, text("\0"sv)};
  Buffer out;
  put_key(out, row, columns);
  put(out, row, columns);
  put_integer(out, -300);
  put_text(out, "end");

  Reader reader(out.view());
  std::vector<Value> back(3);
  reader.key(columns, back, arena);
  EXPECT_TRUE(same(items(row), items(back), Type::structure(columns)));
  back.assign(3, whole(0));
  reader.values(columns, back, arena);
  EXPECT_TRUE(same(items(row), items(back), Type::structure(columns)));
  EXPECT_EQ(reader.integer(), -300);
  EXPECT_EQ(reader.text(), "end");
  EXPECT_TRUE(reader.is_sound() && reader.rest().empty());
}

TEST_F(Packed, KeysSortAsTheirValues) {
  for (const auto& [type, samples] : ordered()) {
    for (std::size_t i = 1; i < samples.size(); ++i)
      EXPECT_LT(hex(packed_key(samples[i - 1], type)), hex(packed_key(samples[i], type))) << type.to_string();
  }
}

TEST_F(Packed, NoKeyBeginsAnother) {
  for (const auto& [type, samples] : keys()) {
    std::vector<std::string> written;
    written.reserve(samples.size());
    for (const Value value : samples) written.push_back(packed_key(value, type));
    std::ranges::sort(written);
    for (std::size_t i = 1; i < written.size(); ++i)
      EXPECT_FALSE(written[i].starts_with(written[i - 1])) << type.to_string() << " " << hex(written[i]);
  }
}

TEST_F(Packed, EqualKeysHaveEqualBytes) {
  const Type money = Type::decimal(5, 2);
  EXPECT_EQ(packed_key(exact("1.5"), money), packed_key(exact("1.500"), money));
  EXPECT_EQ(packed_key(exact("-0.0"), money), packed_key(exact("0"), money));
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(packed_key(Value::of_double(nan), Type(double_precision)),
            packed_key(Value::of_double(-nan), Type(double_precision)));
}

TEST_F(Packed, BytesThatAreCutShortAreNoticed) {
  for (const auto& [type, samples] : values()) {
    for (const Value value : samples) {
      for (std::string cut = packed_value(value, type); !cut.empty();) {
        cut.pop_back();
        Reader reader(cut);
        Reader skipper(cut);
        EXPECT_TRUE(reader.value(type, arena).is_null() && !reader.is_sound()) << hex(cut);
        EXPECT_TRUE(skipper.skip(type).empty() && !skipper.is_sound()) << hex(cut);
      }
    }
  }
}

TEST_F(Packed, KeysThatAreCutShortAreNoticed) {
  for (const auto& [type, samples] : keys()) {
    for (const Value value : samples) {
      for (std::string cut = packed_key(value, type); !cut.empty();) {
        cut.pop_back();
        Reader reader(cut);
        EXPECT_TRUE(read_key(reader, type).is_null() && !reader.is_sound()) << hex(cut);
      }
    }
  }
}

TEST_F(Packed, MalformedBytesAreNoticed) {
  const Type numbers = Type::array(Type(integer));
  const std::vector<std::pair<Type, std::string_view>> cases = {
      {Type(bigint), "\x07........."},
      {Type(bigint), "\x10........."},
      {Type(bigint), "\xe0........."},
      {Type(bigint), "\xe9........."},
      {Type(string), "\x0f\xff..."},
      {Type::decimal(3, 1), "\x21x"},
      {numbers, "\x0f\xff..."},
      {numbers, "\xe8\x7f\xff\xff\xff\xff\xff\xff\xff..."},
      {Type::map(Type(integer), Type(integer)), "\x21\x21\x21"},
      {Type::structure({{.name = "A", .type = Type(integer)}}), "\x22\x21\x21"},
  };
  for (const auto& [type, written] : cases) {
    Reader reader(written);
    EXPECT_TRUE(reader.value(type, arena).is_null()) << hex(written);
    EXPECT_FALSE(reader.is_sound()) << hex(written);
    EXPECT_EQ(reader.integer(), 0);
    EXPECT_EQ(reader.text(), "");
  }
}

// A change here needs a new version of the stored format.
TEST_F(Packed, TheBytesAreThese) {
  EXPECT_EQ(hex(packed_value({}, Type(string))), "00");
  EXPECT_EQ(hex(packed_value(Value::of_boolean(true), Type(boolean))), "21");
  EXPECT_EQ(hex(packed_value(whole(191), Type(integer))), "df");
  EXPECT_EQ(hex(packed_value(whole(192), Type(integer))), "e1c0");
  EXPECT_EQ(hex(packed_value(whole(-257), Type(bigint))), "0efeff");
  EXPECT_EQ(hex(packed_value(Value::of_double(1), Type(double_precision))), "e83ff0000000000000");
  EXPECT_EQ(hex(packed_value(Value::of_double(-1), Type(double_precision))), "08c00fffffffffffff");
  EXPECT_EQ(hex(packed_value(exact("-1.5"), Type::decimal(3, 2))), "252d312e3530");
  EXPECT_EQ(hex(packed_value(text("a\0\1"sv), Type(bytes))), "23610001");
  EXPECT_EQ(hex(packed_key(text("a\0\1"sv), Type(bytes))), "20610101010200");
  EXPECT_EQ(hex(packed_value(items({text("a"), {}}), Type::map(Type(string), Type(integer)))), "22216100");
}

}  // namespace
}  // namespace weir::packed
