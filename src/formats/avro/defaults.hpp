#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "base/buffer.hpp"
#include "formats/avro/model.hpp"
#include "json/value.hpp"

namespace weir::formats::avro {

/// Turns the defaults of a schema's fields from JSON into the binary encoding, so that an encoder can
/// copy them and a decoder can read them like any data.
class Defaults {
 public:
  /// The member stays where it is, and the JSON stays alive, until encode_all().
  void add(Member& member, json::Value value) { given_.emplace(&member, value); }

  /// Once all types are complete. Throws UsageError if the defaults expand beyond the limits.
  void encode_all();

 private:
  bool write(const Node& type, json::Value value, std::size_t depth);
  bool write_boolean(json::Value value);
  bool write_integer(const Node& type, json::Value value);
  bool write_real(const Node& type, json::Value value);
  bool write_string(const Node& type, std::string_view text);
  bool write_bytes(const Node& type, std::string_view text);
  bool write_items(const Node& type, json::Value value, std::size_t depth);
  bool write_record(const Node& type, json::Value value, std::size_t depth);
  bool write_union(const Node& type, json::Value value, std::size_t depth);
  void write_number(std::int64_t number);
  void write_text(std::string_view text);
  void spend(std::size_t work);

  std::map<Member*, json::Value, std::less<>> given_;
  Buffer out_;
  std::size_t work_ = 0;
};

}  // namespace weir::formats::avro
