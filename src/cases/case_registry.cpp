#include "cases/case_registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sql/parser.hpp"

namespace weir::cases {
namespace {

using formats::Language;
using formats::SchemaText;
using formats::registry::Entry;
using formats::registry::MemoryRegistry;
using formats::registry::Registry;
using Kind = Datum::Kind;

/// A case's own schemas over those of a real registry, in which a test must leave no trace.
class LayeredRegistry final : public Registry {
 public:
  LayeredRegistry(std::shared_ptr<MemoryRegistry> own, std::shared_ptr<Registry> outer)
      : own_(std::move(own)), outer_(std::move(outer)) {}

  std::optional<Entry> by_id(std::int32_t id) override {
    return own_->by_id(id).or_else([&] { return outer_->by_id(id); });
  }
  std::optional<Entry> by_guid(std::string_view guid) override {
    return own_->by_guid(guid).or_else([&] { return outer_->by_guid(guid); });
  }
  std::optional<Entry> latest(const std::string& subject) override {
    return own_->latest(subject).or_else([&] { return outer_->latest(subject); });
  }
  std::optional<Entry> by_version(const std::string& subject, std::int32_t version) override {
    return own_->by_version(subject, version).or_else([&] { return outer_->by_version(subject, version); });
  }

  std::int32_t id_for(const std::string& subject, const SchemaText& schema) override {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] =
        ids_.emplace(std::pair(subject, schema.text), first_id + static_cast<std::int32_t>(ids_.size()));
    if (is_new) own_->put(subject, schema, entry->second);
    return entry->second;
  }

 private:
  /// Far beyond the outer registry's ids, so as to hide none.
  static constexpr std::int32_t first_id = 2'000'000'000;

  std::shared_ptr<MemoryRegistry> own_;
  std::shared_ptr<Registry> outer_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::int32_t> ids_;
};

std::string subject_for(const std::string& topic, bool is_key) { return topic + "-" + side_of(is_key); }

/// Empty for a format that has no schemas.
std::optional<Language> language_in(const Datum& owner, std::string_view member, Language fallback) {
  const std::optional<std::string> name = owner.find_text(member);
  if (!name) return fallback;
  if (const std::optional<formats::Format> format = formats::find_format(*name))
    return traits_of(*format).language;
  throw UsageError("there is no format " + quote(*name), suggest(to_upper(*name), formats::format_names()));
}

SchemaText text_of(const Datum& schema, const std::vector<Datum>& references, Language language) {
  // A string is either the text of a schema or, as "int" is in Avro, a schema in itself.
  const bool is_json = language == Language::avro || language == Language::json;
  const bool is_text = schema.is(Kind::text) && (!is_json || Datum::parse(schema.text));
  SchemaText text{.language = language, .text = is_text ? schema.text : schema.to_json()};
  for (const Datum& reference : references) {
    const std::string name = reference.required_text("name");
    const Datum* inner = reference.find("schema");
    if (inner == nullptr) throw UsageError(fmt::format("the reference {} has no \"schema\"", quote(name)));
    const auto referred = std::make_shared<const SchemaText>(
        text_of(*inner, reference.list("references", Kind::object),
                language_in(reference, "format", language).value_or(language)));
    text.references.push_back({.name = name, .schema = referred, .subject = name, .version = 1});
  }
  return text;
}

std::string property_of(const sql::CreateStream& stream, std::string_view name) {
  for (const sql::Property& property : stream.properties) {
    if (equals_ignoring_case(property.name.text, name)) return property.value.text;
  }
  return "";
}

/// Whether the statement's own columns make a schema for a registry.
bool has_own_schema(const sql::CreateStream& stream, bool is_key) {
  std::string name = property_of(stream, side_of(is_key) + "_format");
  if (name.empty()) name = property_of(stream, "format");
  const std::optional<formats::Format> format = formats::find_format(name);
  return format && traits_of(*format).is_framed &&
         std::ranges::any_of(stream.columns, [&](const sql::ColumnDefinition& column) {
           return !column.is_header && column.is_key == is_key;
         });
}

/// The subjects of the script's sources, in its order, and whether the script has a schema for each.
std::vector<std::pair<std::string, bool>> declared_subjects(const Script& script,
                                                            const sql::Variables& variables) {
  std::vector<sql::Statement> statements;
  try {
    statements = sql::parse_script(script.text, variables);
  } catch (const ScriptError&) {
    return {};  // compiling reports it
  }
  std::vector<std::pair<std::string, bool>> subjects;
  for (const sql::Statement& statement : statements) {
    const auto* stream = std::get_if<sql::CreateStream>(&statement);
    if (stream == nullptr || stream->query) continue;
    for (const bool is_key : {true, false}) {
      subjects.emplace_back(subject_for(property_of(*stream, "kafka_topic"), is_key),
                            has_own_schema(*stream, is_key));
    }
  }
  return subjects;
}

struct Given {
  std::string subject;
  SchemaText schema;
  std::optional<std::int32_t> id;
};

/// Scripts name ids that their cases never state. These count from 1, through the script's sources and
/// then the other topics, each key before its value. A source with its own columns uses one up.
void number(std::vector<Given>& given, const std::vector<std::pair<std::string, bool>>& declared) {
  std::int32_t last = 0;
  const auto next_id = [&] {
    while (std::ranges::contains(given, std::optional(++last), &Given::id)) {
    }
    return last;
  };
  const auto assign = [&](Given& entry) {
    const auto same = std::ranges::find_if(given, [&](const Given& other) {
      return other.id && other.schema.text == entry.schema.text &&
             other.schema.language == entry.schema.language && other.schema.references.empty() &&
             entry.schema.references.empty();
    });
    if (!entry.id) entry.id = same == given.end() ? next_id() : *same->id;
  };

  std::set<std::string> seen;
  for (const auto& [subject, has_schema] : declared) {
    if (!seen.insert(subject).second) continue;
    if (has_schema && !std::ranges::contains(given, subject, &Given::subject)) next_id();
    for (Given& entry : given) {
      if (entry.subject == subject) assign(entry);
    }
  }
  std::ranges::for_each(given, assign);
}

std::shared_ptr<Registry> over(const std::shared_ptr<MemoryRegistry>& own,
                               const std::shared_ptr<Registry>& outer) {
  if (!outer) return own;
  return std::make_shared<LayeredRegistry>(own, outer);
}

}  // namespace

CaseRegistry::CaseRegistry(const Case& test, const Script& script, const runtime::CompileOptions& options)
    : CaseRegistry(test, script, options, formats::registry::make_memory_registry()) {}

CaseRegistry::CaseRegistry(const Case& test, const Script& script, const runtime::CompileOptions& options,
                           const std::shared_ptr<MemoryRegistry>& own)
    : folder_(test.folder), registry_(over(own, options.registry)), store_(registry_) {
  std::vector<Given> given;
  for (const Datum& topic : test.body.list("topics", Kind::object)) {
    const std::string name = topic.required_text("name");
    for (const bool is_key : {true, false}) {
      const std::optional<Language> language = language_in(topic, side_of(is_key) + "Format", Language::avro);
      const std::optional<SchemaText> schema = language ? schema_in(topic, is_key, *language) : std::nullopt;
      if (!schema) continue;
      const std::optional<std::int32_t> id = topic.find_id(side_of(is_key) + "SchemaId");
      const std::string subject =
          topic.find_text(side_of(is_key) + "Subject").value_or(subject_for(name, is_key));
      given.push_back({.subject = subject, .schema = *schema, .id = id});
    }
  }
  if (given.empty()) return;

  number(given, declared_subjects(script, options.variables));
  for (const Given& entry : given) {
    own->put(entry.subject, entry.schema, *entry.id);
    ids_[{entry.subject, entry.schema.language}] = *entry.id;
  }
}

std::optional<std::int32_t> CaseRegistry::id_of(const std::string& topic, bool is_key,
                                                Language language) const {
  const auto found = ids_.find({subject_for(topic, is_key), language});
  if (found == ids_.end()) return std::nullopt;
  return found->second;
}

std::optional<SchemaText> CaseRegistry::schema_in(const Datum& owner, bool is_key, Language language) const {
  const std::string member = side_of(is_key) + "Schema";
  if (const std::optional<std::string> file = owner.find_text(member + "File")) {
    std::vector<std::filesystem::path> files_read;
    return formats::load_schema(language, folder_ / *file, files_read)->text();
  }
  const Datum* schema = owner.find(member);
  if (schema == nullptr || schema->is(Kind::null)) return std::nullopt;
  return text_of(*schema, owner.list(member + "References", Kind::object), language);
}

}  // namespace weir::cases
