#include "cli/schema_saver.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "formats/common/payload.hpp"
#include "formats/serde/frame.hpp"

namespace weir::cli {

SchemaSaver::SchemaSaver(std::shared_ptr<formats::registry::Registry> registry,
                         const std::filesystem::path& folder, const std::string& topic)
    : folder_(folder),
      copier_(formats::registry::make_copier(std::move(registry), folder)),
      keys_{.noun = "keys", .header = formats::key_schema_header},
      values_{.noun = "values", .header = formats::value_schema_header} {
  for (const char* suffix : {"-key", "-value"}) {
    if (copy([&] { return copier_->copy_latest(topic + suffix); })) ++subjects_;
  }
}

bool SchemaSaver::copy(const std::function<bool()>& copier) {
  try {
    return copier();
  } catch (const UsageError& error) {
    log::warn(fmt::format("a schema is not saved: {}", error.what()));
    return false;
  }
}

void SchemaSaver::add(const Record& record) {
  add(keys_, record.key, record);
  add(values_, record.value, record);
}

void SchemaSaver::add(Side& side, const Bytes& bytes, const Record& record) {
  Bytes header;
  for (const Header& candidate : record.headers) {
    if (candidate.name == side.header) header = candidate.value;
  }
  if (!bytes || (!header && side.unknown >= most_unknown_frames)) return;
  const std::string_view source = header.value_or(*bytes);
  if (!source.starts_with('\0') && !source.starts_with('\1')) return;

  // Every format's frame starts as Avro's does.
  payload_.reset(*bytes, header);
  formats::Frame frame;
  if (frame.read(payload_, formats::Format::avro) || frames_.contains(frame.bytes)) return;
  frames_.emplace(frame.bytes);
  if (copy(
          [&] { return frame.guid.empty() ? copier_->copy_id(frame.id) : copier_->copy_guid(frame.guid); })) {
    ++named_;
  } else if ((frame.id > 0 || !frame.guid.empty()) && side.unknown++ == 0) {
    side.first_unknown =
        fmt::format("{}, at offset {} of partition {}", frame.name(), record.offset, record.partition);
  }
}

void SchemaSaver::report() const {
  for (const Side* side : {&keys_, &values_}) {
    if (side->unknown == 0) continue;
    log::warn(fmt::format("{} seem to name {} that the registry does not have, the first {}{}", side->noun,
                          count_of(side->unknown, "schema"), side->first_unknown,
                          side->unknown >= most_unknown_frames ? "; later ones were not looked up" : ""));
  }
  log::info(fmt::format("saved {} that the records name, and the latest of {}, in {}",
                        count_of(named_, "schema"), count_of(subjects_, "subject"),
                        printable(folder_.string())));
}

}  // namespace weir::cli
