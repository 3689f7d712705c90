#include "formats/serde/schemas.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/avro/avro.hpp"
#include "formats/json/json_schema.hpp"
#include "formats/protobuf/protobuf.hpp"
#include "formats/registry/limits.hpp"
#include "formats/thrift/thrift.hpp"

namespace weir::formats {

SchemaPtr parse_schema(const SchemaText& text) {
  switch (text.language) {
    case Language::avro: return avro::parse(text);
    case Language::protobuf: return protobuf::parse(text);
    case Language::json: return json_schema::parse(text);
    case Language::thrift: return thrift::parse(text);
  }
  std::unreachable();
}

SchemaPtr load_schema(Language language, const std::filesystem::path& file,
                      std::vector<std::filesystem::path>& files_read) {
  switch (language) {
    case Language::avro: files_read.push_back(file); return avro::load(file);
    case Language::protobuf: return protobuf::load(file, files_read);
    case Language::json: return json_schema::load(file, files_read);
    case Language::thrift: return thrift::load(file, files_read);
  }
  std::unreachable();
}

SchemaPtr schema_of(const Layout& layout) {
  if (layout.schema) return layout.schema;
  const std::optional<Language> language = traits_of(layout.format).language;
  if (language == Language::avro) return avro::schema_for(layout);
  if (language == Language::protobuf) return protobuf::schema_for(layout);
  if (language == Language::json) return json_schema::schema_for(layout);
  throw UsageError(fmt::format("the {} format needs a schema file: give {}_SCHEMA_FILE",
                               name_of(layout.format), layout.is_key ? "KEY" : "VALUE"));
}

struct SchemaStore::Cache {
  /// Asks only if `name` is new. The lock is not held meanwhile, so an outage holds up no known schema.
  Found find(const std::string& name, const std::function<std::optional<registry::Entry>()>& ask) {
    if (const std::scoped_lock lock(mutex); schemas.contains(name)) return schemas.at(name);
    Found found;
    try {
      const std::optional<registry::Entry> entry = ask();
      if (!entry) return found;
      found = {.id = entry->id, .schema = parse_schema(*entry->schema)};
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("the registry's schema {} cannot be used: {}", name, error.what()),
                       error.hint());
    }
    const std::scoped_lock lock(mutex);
    if (schemas.size() >= limits::cached_schemas) schemas.clear();
    return schemas.try_emplace(name, std::move(found)).first->second;
  }

  std::mutex mutex;
  std::map<std::string, Found> schemas;  // by id or GUID, as a message shows it
};

SchemaStore::SchemaStore(std::shared_ptr<registry::Registry> registry)
    : registry_(std::move(registry)), cache_(std::make_unique<Cache>()) {}

SchemaStore::~SchemaStore() = default;

SchemaStore::Found SchemaStore::by_id(std::int32_t id) {
  return cache_->find(std::to_string(id), [&] { return registry_->by_id(id); });
}

SchemaStore::Found SchemaStore::by_guid(std::string_view guid) {
  return cache_->find(registry::format_guid(guid), [&] { return registry_->by_guid(guid); });
}

SchemaStore::Found SchemaStore::latest(const std::string& subject) {
  std::optional<registry::Entry> entry;
  try {
    entry = registry_->latest(subject);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("the latest schema of {} cannot be used: {}", quote(subject), error.what()));
  }
  return entry ? cache_->find(std::to_string(entry->id), [&] { return entry; }) : Found{};
}

std::string subject_of(const Layout& layout, std::string_view topic, std::string_view record_name) {
  switch (layout.subject_strategy) {
    case SubjectStrategy::topic: return fmt::format("{}-{}", topic, layout.is_key ? "key" : "value");
    case SubjectStrategy::record: return std::string(record_name);
    case SubjectStrategy::topic_record: return fmt::format("{}-{}", topic, record_name);
  }
  std::unreachable();
}

}  // namespace weir::formats
