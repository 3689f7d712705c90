// Usage: decode_rates EVENTS.jsonl RUNS
// Writes the same events in every format, and times weir's decoder for each, from memory into rows.
// Prints a line for each format: its name, its mean bytes an event, and the CPU seconds of each run.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text_file.hpp"
#include "formats/serde/serde.hpp"

namespace {

using namespace weir;
using formats::Format;
using formats::Layout;

constexpr std::string_view thrift_idl = R"(
  struct Device { 1: string model, 2: string firmware, 3: double battery }
  struct Reading {
    1: i64 id, 2: i32 value, 3: i64 ts, 4: string region, 5: string owner, 6: string trace, 7: Device device
  })";

std::vector<Field> event_columns() {
  const Type text(TypeKind::string);
  const Type bigint(TypeKind::bigint);
  const Type device =
      Type::structure({{"model", text}, {"firmware", text}, {"battery", Type(TypeKind::double_precision)}});
  return {{"id", bigint},    {"value", Type(TypeKind::integer)},
          {"ts", bigint},    {"region", text},
          {"owner", text},   {"trace", text},
          {"device", device}};
}

/// CSV cannot nest, so there the last column's fields are columns of their own.
template <class Item>
std::vector<Item> flattened(std::span<const Item> columns, std::span<const Item> fields_of_last) {
  std::vector<Item> flat(columns.begin(), columns.end() - 1);
  flat.insert(flat.end(), fields_of_last.begin(), fields_of_last.end());
  return flat;
}

/// Of every value, in order, however they are nested.
void add_to_digest(std::span<const Value> values, std::span<const Field> fields, std::uint64_t& digest) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type& type = fields[i].type;
    if (type.is_nested()) {
      add_to_digest(values[i].as_items(), type.fields(), digest);
      continue;
    }
    auto part = std::bit_cast<std::uint64_t>(values[i].as_double());
    if (type.is(TypeKind::string)) part = std::hash<std::string_view>()(values[i].as_text());
    digest = (digest * 1'000'003) ^ part;
  }
}

void require(const Verdict& verdict) {
  if (verdict) throw RunError(verdict->message);
}

class Subject {
 public:
  Subject(std::string name, Layout layout, formats::SchemaStore& store)
      : name_(std::move(name)),
        layout_(std::move(layout)),
        encoder_(make_encoder(layout_, &store, name_)),
        decoder_(make_decoder(layout_, {}, &store)),
        row_(layout_.columns.size()) {}

  void add(std::span<const Value> row) {
    Bytes bytes;
    require(layout_.format == Format::delimited
                ? encoder_->encode(flattened(row, row.back().as_items()), bytes)
                : encoder_->encode(row, bytes));
    bytes_ += *bytes;
    sizes_.push_back(bytes->size());
  }

  void verify(std::uint64_t expected) {
    std::uint64_t digest = 0;
    decode_all([&] { add_to_digest(row_, layout_.columns, digest); });
    if (digest != expected) throw RunError(name_ + " did not give back the values that were written");
  }

  void time() {
    const std::clock_t start = std::clock();
    decode_all([] {});
    seconds_.push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }

  void print() const {
    fmt::println("{} {} {}", name_, static_cast<double>(bytes_.size()) / static_cast<double>(sizes_.size()),
                 fmt::join(seconds_, " "));
  }

 private:
  template <class Visit>
  void decode_all(Visit visit) {
    std::string_view rest = bytes_;
    for (const std::size_t size : sizes_) {
      arena_.reset();
      payload_.reset(rest.substr(0, size));
      rest.remove_prefix(size);
      require(decoder_->decode(payload_, row_, arena_));
      visit();
    }
  }

  std::string name_;
  Layout layout_;
  std::unique_ptr<formats::Encoder> encoder_;
  std::unique_ptr<formats::Decoder> decoder_;
  std::string bytes_;
  std::vector<std::size_t> sizes_;
  std::vector<Value> row_;
  formats::Payload payload_;
  Arena arena_;
  std::vector<double> seconds_;
};

std::vector<Subject> make_subjects(const std::vector<Field>& columns, formats::SchemaStore& store) {
  std::vector<Subject> subjects;
  for (const Format format : {Format::json, Format::json_sr, Format::avro, Format::avro_nosr,
                              Format::protobuf, Format::protobuf_nosr}) {
    subjects.emplace_back(std::string(name_of(format)), Layout{.format = format, .columns = columns}, store);
  }
  Layout thrift{.format = Format::thrift, .columns = columns};
  thrift.schema =
      formats::parse_schema({.language = formats::Language::thrift, .text = std::string(thrift_idl)});
  subjects.emplace_back("THRIFT/binary", thrift, store);
  thrift.thrift_protocol = formats::ThriftProtocol::compact;
  subjects.emplace_back("THRIFT/compact", thrift, store);
  const std::vector<Field> flat = flattened<Field>(columns, columns.back().type.fields());
  subjects.emplace_back("DELIMITED", Layout{.format = Format::delimited, .columns = flat, .wrapped = false},
                        store);
  return subjects;
}

void run(const char* path, int runs) {
  const std::vector<Field> columns = event_columns();
  formats::SchemaStore store(formats::registry::make_memory_registry());
  std::vector<Subject> subjects = make_subjects(columns, store);

  constexpr std::size_t largest_input = std::size_t{4} << 30U;
  const std::string text = read_text_file(path, "input", largest_input);
  const auto reader = formats::make_decoder({.columns = columns});
  formats::Payload payload;
  Arena arena;
  std::vector<Value> row(columns.size());
  std::uint64_t digest = 0;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    arena.reset();
    payload.reset(std::string_view(text).substr(start, end - start));
    require(reader->decode(payload, row, arena));
    add_to_digest(row, columns, digest);
    for (Subject& subject : subjects) subject.add(row);
  }

  for (Subject& subject : subjects) subject.verify(digest);
  // In turns, so that a busy spell of the machine falls on all.
  for (int i = 0; i < runs; ++i) {
    for (Subject& subject : subjects) subject.time();
  }
  for (const Subject& subject : subjects) subject.print();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw UsageError("usage: decode_rates EVENTS.jsonl RUNS");
  run(argv[1], std::stoi(argv[2]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
