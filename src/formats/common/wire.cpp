#include "formats/common/wire.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "formats/common/binary_values.hpp"

namespace weir::formats {

bool WireReading::fail_malformed(std::string message) { return fail(FaultStage::decode, std::move(message)); }

bool WireReading::fail_cut_short() { return fail_malformed("the data is cut short"); }

bool WireReading::fail_varint() {
  return left() < varint::max_bytes ? fail_cut_short() : fail_malformed("a number has more than 64 bits");
}

bool WireReading::fail_width(std::int64_t number, std::size_t bytes) {
  return fail_malformed(fmt::format("the number {} does not fit the {} bits of its type", number, 8 * bytes));
}

bool WireReading::fail_length(std::int64_t size) {
  if (size < 0) return fail_malformed(fmt::format("a length is negative: {}", size));
  return fail_malformed(fmt::format("the data is cut short: a value of {} has only {}",
                                    count_of(size, "byte"), with_commas(left())));
}

bool WireReading::fail_count(std::int64_t count) {
  if (count < 0) return fail_malformed(fmt::format("a count is negative: {}", count));
  return fail_malformed(fmt::format("the data is cut short: {} cannot lie in {}", count_of(count, "item"),
                                    count_of(left(), "byte")));
}

bool WireReading::fail_utf8(std::string_view text) {
  return fail_malformed(fmt::format("the string {} is not UTF-8", quote(text)));
}

bool WireReading::fail_depth() {
  return fail_malformed(
      fmt::format("the data is nested deeper than the limit of {} levels", limits::binary_depth));
}

bool WireReading::fail_trailing() {
  return fail_malformed(fmt::format("the value ends with {} left over", count_of(left(), "byte")));
}

bool is_json_document(Payload& payload) {
  const std::string_view text = trim(payload.bytes());
  return (text.starts_with('{') || text.starts_with('[')) && payload.json().has_value();
}

bool WireWriting::write_uuid(std::string_view text) {
  const std::optional<Uuid> uuid = parse_uuid(text);
  if (!uuid) return refuse(quote(text) + " is not a UUID");
  out += std::string_view(uuid->data(), uuid->size());
  return true;
}

bool WireWriting::refuse(std::string message) { return fail(FaultStage::encode, std::move(message)); }

bool WireWriting::fail_size() {
  return refuse("the result is larger than the limit of " + describe_bytes(limits::record_bytes));
}

}  // namespace weir::formats
