#include "formats/registry/table.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "base/error.hpp"
#include "formats/registry/backend.hpp"

namespace weir::formats::registry {
namespace {

template <class Key>
std::optional<Stored> find_in(const std::map<Key, Stored>& schemas, const Key& key) {
  const auto found = schemas.find(key);
  if (found == schemas.end()) return std::nullopt;
  return found->second;
}

std::int32_t after_last(const std::map<std::int32_t, Stored>& schemas) {
  const std::int32_t last = schemas.empty() ? 0 : schemas.rbegin()->first;
  if (last == std::numeric_limits<std::int32_t>::max())
    throw RunError("cannot register a schema: the registry has used its highest id or version");
  return last + 1;
}

class InMemory final : public Linked<MemoryRegistry>, Backend {
 public:
  void put(const std::string& subject, const SchemaText& schema, std::int32_t id) override {
    {
      // Its references must not be given this id.
      const std::scoped_lock lock(mutex_);
      table_.ids.try_emplace(id);
    }
    Stored stored = enroll_references(*this, schema);
    const std::scoped_lock lock(mutex_);
    stored.id = id;
    stored.version = table_.next_version(subject);
    table_.add(subject, stored);
  }

 private:
  Backend& backend() override { return *this; }

  std::optional<Stored> find_id(std::int32_t id) override {
    const std::scoped_lock lock(mutex_);
    return table_.find_id(id);
  }
  std::optional<Stored> find_guid(const std::string& guid) override {
    const std::scoped_lock lock(mutex_);
    return table_.find_guid(guid);
  }
  std::optional<Stored> find_version(const std::string& subject, std::int32_t version) override {
    const std::scoped_lock lock(mutex_);
    return table_.find_version(subject, version);
  }
  void enroll(const std::string& subject, Stored& schema) override {
    const std::scoped_lock lock(mutex_);
    if (!table_.place(subject, schema)) table_.add(subject, schema);
  }

  std::mutex mutex_;
  Table table_;
};

}  // namespace

std::optional<Stored> Table::find_id(std::int32_t id) const { return find_in(ids, id); }

std::optional<Stored> Table::find_guid(const std::string& guid) const { return find_in(guids, guid); }

std::optional<Stored> Table::find_version(const std::string& subject, std::int32_t version) const {
  const auto versions = subjects.find(escape(subject));
  if (versions == subjects.end()) return std::nullopt;
  return find_in(versions->second, version == latest_version ? versions->second.rbegin()->first : version);
}

bool Table::place(const std::string& subject, Stored& schema) const {
  const auto is_same = [&](const auto& entry) { return entry.second.same_schema(schema); };
  if (const auto versions = subjects.find(escape(subject)); versions != subjects.end()) {
    if (const auto found = std::ranges::find_if(versions->second, is_same); found != versions->second.end()) {
      schema = found->second;
      return true;
    }
  }
  const auto elsewhere = std::ranges::find_if(ids, is_same);
  schema.id = elsewhere == ids.end() ? after_last(ids) : elsewhere->first;
  schema.version = next_version(subject);
  return false;
}

std::int32_t Table::next_version(const std::string& subject) const {
  const auto versions = subjects.find(escape(subject));
  return versions == subjects.end() ? 1 : after_last(versions->second);
}

void Table::add(const std::string& subject, const Stored& schema) {
  subjects[escape(subject)][schema.version] = schema;
  (ids[schema.id] = schema).version = 0;
}

std::shared_ptr<MemoryRegistry> make_memory_registry() { return std::make_shared<InMemory>(); }

}  // namespace weir::formats::registry
