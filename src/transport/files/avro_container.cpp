#include "transport/files/avro_container.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "base/byte_order.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/avro/avro.hpp"
#include "formats/common/varint.hpp"

namespace weir::files {
namespace {

namespace varint = formats::varint;

constexpr std::string_view schema_key = "avro.schema";
constexpr std::string_view codec_key = "avro.codec";
constexpr std::size_t rows_per_chunk = 4096;

class AvroReader final : public RowStream {
 public:
  AvroReader(std::unique_ptr<Lookahead> bytes, std::string name)
      : input_(std::move(bytes)), name_(std::move(name)) {}

  /// Gives the schema.
  std::string read_header() {
    at_ = avro_magic.size();
    std::optional<std::string> schema;
    std::string codec = "null";
    if (!read_metadata(schema, codec) || !has(avro_marker_bytes)) {
      if (!interrupted()) fail("it is cut short in its Avro header");
      ended_ = true;
      return {};
    }
    marker_ = take(avro_marker_bytes);
    codec_ = AvroCodec::create(codec);
    if (!codec_) {
      throw RunError(
          fmt::format("cannot read {}: it is compressed with the Avro codec {}", name_, quote(codec)),
          "write it with null, deflate, snappy or zstandard");
    }
    if (!schema) fail("its Avro header has no schema");
    try {
      scanner_ = formats::avro::make_scanner(formats::avro::parse({.text = *schema}));
    } catch (const UsageError& error) {
      fail(fmt::format("its Avro schema is wrong: {}", error.what()));
    }
    return std::move(*schema);
  }

  bool read(RowChunk& chunk) override {
    chunk.rows.clear();
    while (given_ == sizes_.size()) {
      if (!read_block(chunk)) return false;
      if (!chunk.rows.empty()) return true;
    }
    const std::size_t first = given_;
    std::size_t bytes = 0;
    while (given_ < sizes_.size() && given_ - first < rows_per_chunk && bytes < chunk_bytes)
      bytes += sizes_[given_++];
    chunk.buffer.assign(block_.substr(0, bytes));
    block_.remove_prefix(bytes);
    std::string_view rest = chunk.buffer.text();
    for (std::size_t i = first; i < given_; ++i) {
      const std::size_t size = sizes_[i];
      chunk.rows.push_back(size > limits::record_bytes
                               ? Row{.line = next_row_++, .flaw = Flaw::too_large, .skipped_bytes = size}
                               : Row{.text = rest.substr(0, size), .line = next_row_++});
      rest.remove_prefix(size);
    }
    return true;
  }

  [[nodiscard]] bool interrupted() const override { return input_->interrupted(); }

 private:
  /// False if the input ends first.
  bool read_metadata(std::optional<std::string>& schema, std::string& codec) {
    for (std::optional<std::int64_t> count; (count = take_long()) != 0;) {
      // A negative count is followed by the entries' size.
      if (!count || (*count < 0 && !take_long())) return false;
      for (; *count != 0; *count += *count < 0 ? 1 : -1) {
        const std::optional<std::string> key = take_string();
        std::optional<std::string> value = key ? take_string() : std::nullopt;
        if (!value) return false;
        if (*key == codec_key) codec = *value;
        if (*key == schema_key) schema = std::move(value);
      }
    }
    return true;
  }

  std::optional<std::string> take_string() {
    const std::optional<std::int64_t> size = take_long();
    if (!size) return std::nullopt;
    if (*size < 0 || at_ + static_cast<std::size_t>(*size) > limits::schema_bytes) {
      fail(fmt::format("its Avro header is corrupt, or larger than the limit of {}",
                       describe_bytes(limits::schema_bytes)));
    }
    if (!has(static_cast<std::size_t>(*size))) return std::nullopt;
    return std::string(take(static_cast<std::size_t>(*size)));
  }

  /// Readies the next block's rows, or else puts the damage in `chunk`. False at the end.
  bool read_block(RowChunk& chunk) {
    position_ += at_;
    input_->take(std::exchange(at_, 0));
    sizes_.clear();
    given_ = 0;
    if (ended_ || !has(1)) return false;

    const std::optional<std::int64_t> count = take_long();
    const std::optional<std::int64_t> size = take_long();
    if (size && (static_cast<std::uint64_t>(*count) > max_avro_block_rows ||
                 static_cast<std::uint64_t>(*size) > max_avro_block_bytes)) {
      fail(fmt::format(
          "{} claims {} rows in {} bytes, so it is corrupt or beyond the limits of {} rows and {}", place(),
          *count, *size, with_commas(max_avro_block_rows), describe_bytes(max_avro_block_bytes)));
    }
    if (!size || !has(static_cast<std::size_t>(*size) + avro_marker_bytes)) {
      ended_ = true;
      at_ = input_->held().size();
      reject(count, interrupted() ? "had not all arrived when the run was stopped" : "is cut short", chunk);
      return true;
    }
    const std::string_view packed = take(static_cast<std::size_t>(*size));
    if (take(avro_marker_bytes) != marker_)
      fail(place() + " does not end with the file's marker, so it is corrupt");

    const std::expected<std::string_view, std::string> block = codec_->unpack(packed);
    if (!block || !measure(*block, static_cast<std::size_t>(*count))) {
      sizes_.clear();
      reject(count, block ? "does not hold that many whole values of the file's schema" : block.error(),
             chunk);
    }
    return true;
  }

  /// No row of a block is trusted unless all of them fill it exactly.
  bool measure(std::string_view block, std::size_t count) {
    block_ = block;
    while (sizes_.size() < count) {
      const std::optional<std::size_t> size = scanner_->measure(block);
      if (!size) return false;
      sizes_.push_back(static_cast<std::uint32_t>(*size));
      block.remove_prefix(*size);
    }
    return block.empty();
  }

  void reject(std::optional<std::int64_t> count, std::string_view problem, RowChunk& chunk) {
    const auto rows = static_cast<std::uint64_t>(std::max<std::int64_t>(count.value_or(0), 0));
    chunk.buffer.assign(input_->held().substr(0, at_ > limits::record_bytes ? 0 : at_));
    chunk.damage =
        fmt::format("{}{} {}", place(), count ? ", of " + count_of(rows, "row") + "," : "", problem);
    chunk.rows.push_back({.text = chunk.buffer.text(), .line = next_row_, .flaw = Flaw::damaged_block});
    if (!ended_) next_row_ += *count;
  }

  /// Whether that many bytes follow `at_`. Memory grows only as they arrive.
  bool has(std::size_t count) {
    while (input_->held().size() - at_ < count) {
      if (!input_->extend()) return false;
    }
    return true;
  }

  std::string_view take(std::size_t count) {
    return input_->held().substr(std::exchange(at_, at_ + count), count);
  }

  /// Empty if the input ends first. A marker follows every number, so the longest can be waited for.
  std::optional<std::int64_t> take_long() {
    if (!has(varint::max_bytes)) return std::nullopt;
    const char* const start = input_->held().data() + at_;
    const char* end = start;
    const std::optional<std::uint64_t> number = varint::read(end, start + varint::max_bytes);
    if (!number) fail(fmt::format("its Avro framing is corrupt at byte {}", position_ + at_));
    at_ += static_cast<std::size_t>(end - start);
    return varint::from_zigzag(*number);
  }

  [[nodiscard]] std::string place() const { return fmt::format("the Avro block at byte {}", position_); }

  [[noreturn]] void fail(std::string_view problem) const {
    throw RunError(fmt::format("cannot read {}: {}", name_, problem));
  }

  std::unique_ptr<Lookahead> input_;
  std::string name_;
  std::uint64_t position_ = 0;  // of the first byte that the input holds
  std::size_t at_ = 0;          // how many of those were read
  std::string marker_;
  std::unique_ptr<AvroCodec> codec_;
  std::unique_ptr<formats::avro::Scanner> scanner_;
  bool ended_ = false;

  // The block in hand.
  std::vector<std::uint32_t> sizes_;
  std::size_t given_ = 0;
  std::string_view block_;  // its rows from `given_` on
  std::int64_t next_row_ = 1;
};

void append_count(Buffer& out, std::size_t count) {
  varint::append(out, varint::to_zigzag(static_cast<std::int64_t>(count)));
}

void append_sized(Buffer& out, std::string_view bytes) {
  append_count(out, bytes.size());
  out += bytes;
}

}  // namespace

AvroContainer open_avro_container(std::unique_ptr<Lookahead> bytes, std::string name) {
  auto reader = std::make_unique<AvroReader>(std::move(bytes), std::move(name));
  std::string schema = reader->read_header();
  return {.schema = std::move(schema), .rows = std::move(reader)};
}

AvroWriter::AvroWriter(std::string_view schema, std::string_view codec) : codec_(AvroCodec::create(codec)) {
  // Not random, so that the same run writes the same bytes.
  constexpr std::uint64_t salt = 0x9E37'79B9'7F4A'7C15;
  const std::uint64_t hash = std::hash<std::string_view>()(schema);
  append_little_endian(marker_, hash);
  append_big_endian(marker_, hash * salt);

  header_ += avro_magic;
  append_count(header_, 2);
  for (const std::string_view text : {schema_key, schema, codec_key, codec}) append_sized(header_, text);
  append_count(header_, 0);
  header_ += marker_.view();
}

std::string_view AvroWriter::take_block() {
  if (rows_ == 0) return {};
  framed_.clear();
  append_count(framed_, std::exchange(rows_, 0));
  append_sized(framed_, codec_->pack(block_.view()));
  framed_ += marker_.view();
  block_.clear();
  return framed_.view();
}

}  // namespace weir::files
