#include "formats/protobuf/built_in.hpp"

#include <algorithm>
#include <array>

namespace weir::formats::protobuf {
namespace {

struct File {
  std::string_view path;
  std::string_view text;
};

constexpr auto files = std::to_array<File>({
    // Custom options are never checked against their declarations, so these need none.
    {"confluent/meta.proto", "syntax = 'proto3';"},
    {"google/protobuf/c_sharp_features.proto", "syntax = 'proto3';"},
    {"google/protobuf/go_features.proto", "syntax = 'proto3';"},
    {"google/protobuf/java_features.proto", "syntax = 'proto3';"},
    {"confluent/type/decimal.proto", R"(syntax = 'proto3'; package confluent.type;
       message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; })"},
    {"google/type/date.proto", R"(syntax = 'proto3'; package google.type;
       message Date { int32 year = 1; int32 month = 2; int32 day = 3; })"},
    {"google/type/timeofday.proto", R"(syntax = 'proto3'; package google.type;
       message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; })"},
    {"google/type/latlng.proto", R"(syntax = 'proto3'; package google.type;
       message LatLng { double latitude = 1; double longitude = 2; })"},
    {"google/type/money.proto", R"(syntax = 'proto3'; package google.type;
       message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; })"},
});

}  // namespace

std::optional<std::string_view> built_in_text(std::string_view path) {
  const auto* found = std::ranges::find(files, path, &File::path);
  return found == files.end() ? std::nullopt : std::optional(found->text);
}

Meaning built_in_meaning(std::string_view path, std::string_view full_name) {
  if (path == "google/protobuf/wrappers.proto") return Meaning::wrapper;
  if (full_name == "google.protobuf.Timestamp") return Meaning::timestamp;
  if (full_name == "google.type.Date") return Meaning::date;
  if (full_name == "google.type.TimeOfDay") return Meaning::time;
  return full_name == "confluent.type.Decimal" ? Meaning::decimal : Meaning::record;
}

}  // namespace weir::formats::protobuf
