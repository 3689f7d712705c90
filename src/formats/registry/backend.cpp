#include "formats/registry/backend.hpp"

#include <fmt/format.h>

#include <map>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/registry/limits.hpp"

namespace weir::formats::registry {
namespace {

using SchemaTextPtr = std::shared_ptr<const SchemaText>;

class Resolver {
 public:
  explicit Resolver(Backend& backend) : backend_(backend) {}

  SchemaTextPtr resolve(const Stored& stored, std::size_t depth) {
    const std::optional<Language> language = find_language(stored.type);
    if (!language) throw UsageError("its type " + quote(stored.type) + " is not AVRO, PROTOBUF or JSON");
    bytes_ += stored.text.size();
    if (depth > limits::reference_depth || known_.size() > limits::schema_references ||
        bytes_ > limits::referenced_bytes) {
      throw UsageError(fmt::format("its references pass the limit of {} schemas, {} levels or {}",
                                   with_commas(limits::schema_references), limits::reference_depth,
                                   describe_bytes(limits::referenced_bytes)));
    }
    auto schema = std::make_shared<SchemaText>(SchemaText{.language = *language, .text = stored.text});
    for (const Link& link : stored.links) {
      const Entry& entry = follow(link, depth + 1);
      schema->references.push_back(
          {.name = link.name, .schema = entry.schema, .subject = link.subject, .version = entry.version});
    }
    return schema;
  }

 private:
  const Entry& follow(const Link& link, std::size_t depth) {
    const auto refuse = [&](std::string_view cause) {
      return UsageError(fmt::format("its reference {}, version {} of the subject {}, {}", quote(link.name),
                                    link.version, quote(link.subject), cause));
    };
    const auto [place, is_new] = known_.try_emplace(std::pair(link.subject, link.version));
    Entry& entry = place->second;
    if (!is_new && !entry.schema) throw refuse("refers back to itself");
    if (!is_new) return entry;
    const std::optional<Stored> stored = backend_.find_version(link.subject, link.version);
    if (!stored) throw refuse("is not in the registry");
    entry.version = link.version == latest_version ? stored->version : link.version;
    entry.schema = resolve(*stored, depth);
    return entry;
  }

  Backend& backend_;
  std::map<std::pair<std::string, std::int32_t>, Entry> known_;  // without a schema while it is being read
  std::size_t bytes_ = 0;
};

using Versions = std::map<std::pair<std::string, const SchemaText*>, std::int32_t>;

Stored enroll_references(Backend& backend, const SchemaText& schema, Versions& enrolled) {
  Stored stored{.type = std::string(type_name(schema.language)), .text = schema.text};
  for (const SchemaText::Reference& reference : schema.references) {
    // As Confluent's serializers do, a file is registered under the name that it is imported by.
    const std::string& subject = reference.subject.empty() ? reference.name : reference.subject;
    std::int32_t& version = enrolled[{subject, reference.schema.get()}];
    if (version == 0) {
      Stored inner = enroll_references(backend, *reference.schema, enrolled);
      backend.enroll(subject, inner);
      version = inner.version;
    }
    stored.links.push_back({.name = reference.name, .subject = subject, .version = version});
  }
  return stored;
}

}  // namespace

std::optional<Entry> resolve(Backend& backend, const std::optional<Stored>& schema) {
  if (!schema) return std::nullopt;
  return Entry{.id = schema->id, .schema = Resolver(backend).resolve(*schema, 0), .version = schema->version};
}

Stored enroll_references(Backend& backend, const SchemaText& schema) {
  Versions enrolled;
  return enroll_references(backend, schema, enrolled);
}

}  // namespace weir::formats::registry
