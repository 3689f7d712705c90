#include "plan/schema_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "plan/format_settings.hpp"
#include "plan/infer_columns.hpp"
#include "plan/json_validation.hpp"

namespace weir::plan {
namespace {

using formats::Format;
using formats::Layout;
using formats::SchemaPtr;
using Found = formats::SchemaStore::Found;

/// Whether the types are the same, but for the letter case of their fields.
bool is_like(const Type& a, const Type& b) {
  const auto alike = [](const Field& x, const Field& y) {
    return equals_ignoring_case(x.name, y.name) && is_like(x.type, y.type);
  };
  if (!a.is_nested()) return a == b;
  return a.kind() == b.kind() && std::ranges::equal(a.fields(), b.fields(), alike);
}

/// The schema of the key or the value of one stream.
class SchemaBinder {
 public:
  SchemaBinder(const Properties& properties, Catalog& catalog, Stream& stream, Layout& layout)
      : properties_(properties),
        catalog_(catalog),
        stream_(stream),
        layout_(layout),
        traits_(traits_of(layout.format)),
        property_(schema_property(properties, layout)),
        span_(property_ ? properties.span(*property_) : format_span(properties, layout)) {}

  void bind_source() {
    guarded([this] {
      load_given();
      if (layout_.schema_id && !layout_.columns.empty()) {
        throw UsageError(
            fmt::format("{} has both {} columns and {}", spell_name(stream_.name), part(), *property_),
            "remove the columns, and the schema gives them; or remove the id");
      }
      if (!layout_.columns.empty()) return;
      if (layout_.schema) {
        // As in ksqlDB, a schema that is named by its id keeps the letter case of its names.
        infer(*layout_.schema, layout_.schema_id ? LetterCase::kept : LetterCase::upper);
      } else if (traits_.is_framed) {
        infer_from_subject();
      }
    });
  }

  void bind_sink(const Layout& source) {
    guarded([&] {
      load_given();
      if (layout_.schema_id) require_leading_fields();
      // Bytes without a frame can be read only with the schema that their reader already has.
      const bool is_needed =
          layout_.format == Format::thrift ||
          (!traits_.is_framed && Type::structure(layout_.columns) == Type::structure(source.columns));
      if (!layout_.schema && source.schema && layout_.format == source.format && is_needed)
        layout_.schema = choose(source.schema);
    });
  }

 private:
  [[nodiscard]] std::string_view part() const { return layout_.is_key ? "key" : "value"; }

  void guarded(const std::function<void()>& bind) {
    try {
      bind();
      if (traits_.is_framed && !layout_.columns.empty()) store();
    } catch (const ScriptError&) {
      throw;
    } catch (const UsageError& error) {
      throw schema_error(span_, error, catalog_.script(),
                         properties_.text(own_property(layout_, "SCHEMA_FILE")));
    }
  }

  formats::SchemaStore& store() {
    if (catalog_.plan().schemas) return *catalog_.plan().schemas;
    throw UsageError(fmt::format("the {} format needs a Schema Registry", traits_.name),
                     "give its address with --schema-registry URL");
  }

  /// The name of the type that the stream holds, if the script gives one.
  [[nodiscard]] std::string wanted_name() const {
    const std::optional<EventTypes>& types = stream_.event_types;
    const bool is_typed = !layout_.is_key && types && types->by == EventTypes::By::schema;
    return layout_.full_name.empty() && is_typed ? types->names.front() : layout_.full_name;
  }

  /// One text may hold several types. An event type that it lacks may be one that resolves to it.
  [[nodiscard]] SchemaPtr choose(const SchemaPtr& schema) const {
    const std::string name = wanted_name();
    if (name.empty() || name == schema->full_name()) return schema;
    if (SchemaPtr found = schema->find(name)) return found;
    if (layout_.full_name.empty()) return schema;
    throw ScriptError(properties_.span(own_property(layout_, "SCHEMA_FULL_NAME")),
                      fmt::format("the {}'s schema has no type named {}", part(), quote(name)),
                      schema->full_name().empty() ? "" : "it has " + quote(schema->full_name()));
  }

  void require_own_language(const formats::Schema& schema, std::string_view what) const {
    if (schema.text().language == traits_.language) return;
    throw UsageError(fmt::format("{} is not a schema for the {} format", what, traits_.name),
                     fmt::format("check {}", own_property(layout_, "FORMAT")));
  }

  void load_given() {
    if (!property_) return;
    if (property_->ends_with("_ID") ? !traits_.is_framed : !traits_.language) {
      throw UsageError(fmt::format("{} does not apply to the {} format", *property_, traits_.name),
                       fmt::format("set {}, or remove it", own_property(layout_, "FORMAT")));
    }
    SchemaPtr schema;
    if (property_->ends_with("_ID")) {
      layout_.schema_id = properties_.count(*property_);
      schema = store().by_id(*layout_.schema_id).schema;
      const std::string what = fmt::format("schema {}", *layout_.schema_id);
      if (!schema) throw UsageError("the registry has no " + what, "--schema-registry names the registry");
      require_own_language(*schema, what);
    } else if (property_->ends_with("_FILE")) {
      schema = load_schema(*traits_.language, catalog_.script().folder / *properties_.text(*property_),
                           catalog_.plan().files);
    } else {
      schema = formats::parse_schema({.language = *traits_.language, .text = *properties_.text(*property_)});
    }
    layout_.schema = choose(schema);
  }

  /// What an earlier statement writes to the topic. The registry will have it only once that has run.
  [[nodiscard]] Found written_earlier() const {
    for (const Stream& other : std::views::reverse(catalog_.plan().streams)) {
      const Layout& written = layout_.is_key ? other.writing.key : other.writing.value;
      if (other.is_result && other.topics.front().name == stream_.topics.front().name &&
          written.format == layout_.format && !written.columns.empty() && !stream_.event_types) {
        return {.schema = schema_of(written)};
      }
    }
    return {};
  }

  /// The subjects that may have the schema, the likeliest first.
  [[nodiscard]] std::vector<std::string> subjects() const {
    using enum formats::SubjectStrategy;
    std::vector<formats::SubjectStrategy> strategies = {layout_.subject_strategy};
    if (stream_.event_types && !layout_.is_key && !properties_.has("VALUE_SUBJECT_STRATEGY") &&
        !wanted_name().empty())
      strategies = {topic_record, record, topic};
    std::vector<std::string> names;
    names.reserve(strategies.size());
    for (const formats::SubjectStrategy strategy : strategies) {
      names.push_back(formats::subject_of({.is_key = layout_.is_key, .subject_strategy = strategy},
                                          stream_.topics.front().name, wanted_name()));
    }
    return names;
  }

  void infer_from_subject() {
    Found found = written_earlier();
    const std::vector<std::string> names = subjects();
    for (auto subject = names.begin(); !found.schema && subject != names.end(); ++subject) {
      found = store().latest(*subject);
      if (found.schema) require_own_language(*found.schema, "the subject " + quote(*subject));
    }
    const std::string absent = fmt::format("the registry has no subject {}", quote(names.front()));
    if (!found.schema && layout_.is_key) {
      catalog_.warn({.span = span_,
                     .message = fmt::format("{}, so {} has no key column", absent, spell_name(stream_.name)),
                     .hint = "declare one with KEY, or set KEY_FORMAT='NONE'"});
      return;
    }
    if (!found.schema) {
      throw UsageError(
          fmt::format("{} has no value columns, and {}", spell_name(stream_.name), absent),
          "list the columns, add VALUE_SCHEMA_FILE, or name the registry with --schema-registry");
    }
    // It is read by the names of its columns, as in ksqlDB, but written as the topic already has it.
    Layout& written = layout_.is_key ? stream_.writing.key : stream_.writing.value;
    written.schema = choose(found.schema);
    if (found.id != 0) written.schema_id = found.id;
    infer(*written.schema, LetterCase::upper);
  }

  void infer(const formats::Schema& schema, LetterCase letter_case) {
    const Type type = with_sql_names(schema.type(), letter_case);
    const bool is_bare = layout_.is_key
                             ? traits_.unwraps
                             : asks_for_bare_value(properties_, catalog_.settings(), layout_.format);
    if (is_bare) {
      layout_.columns.push_back({.name = layout_.is_key ? "ROWKEY" : "ROWVAL", .type = type});
    } else if (type.is(TypeKind::structure)) {
      layout_.columns = infer_columns(type, layout_.is_key ? stream_.value.columns : stream_.key.columns);
    } else {
      throw UsageError(fmt::format("the schema is of one {}, not of a record", type.to_string()),
                       "add WRAP_SINGLE_VALUE=false to read it as the column ROWVAL");
    }
  }

  /// As in ksqlDB, the columns must be the first fields of a schema that is named by its id.
  void require_leading_fields() const {
    const Type type = layout_.schema->type();
    const std::vector<Field>& columns = layout_.columns;
    if (columns.size() == 1 && is_like(columns.front().type, type)) return;
    const std::span<const Field> fields = type.fields();
    if (type.is(TypeKind::structure) && columns.size() <= fields.size() &&
        is_like(Type::structure(columns),
                Type::structure({fields.begin(), fields.begin() + std::ssize(columns)}))) {
      return;
    }
    constexpr std::size_t shown_characters = 300;
    throw UsageError(
        fmt::format("the {} columns are not the first fields of schema {}", part(), *layout_.schema_id),
        fmt::format("the query gives {}, and the schema is {}",
                    printable(Type::structure(columns).to_string(), shown_characters),
                    printable(type.to_string(), shown_characters)));
  }

  const Properties& properties_;
  Catalog& catalog_;
  Stream& stream_;
  Layout& layout_;
  const formats::FormatTraits& traits_;
  std::optional<std::string> property_;
  Span span_;
};

}  // namespace

std::optional<std::string> schema_property(const Properties& properties, const Layout& layout) {
  std::optional<std::string> given;
  for (const std::string_view suffix : {"SCHEMA_ID", "SCHEMA_FILE", "SCHEMA"}) {
    const std::string property = own_property(layout, suffix);
    if (!properties.has(property)) continue;
    if (given) {
      throw ScriptError(properties.span(property), fmt::format("both {} and {} are given", property, *given),
                        "keep one of them");
    }
    given = property;
  }
  return given;
}

ScriptError schema_error(Span span, const UsageError& error, const Script& script,
                         const std::optional<std::string>& file) {
  std::error_code ignored;
  const bool is_absent =
      file && std::filesystem::path(*file).is_relative() && !exists(script.folder / *file, ignored);
  return {span, error.what(), is_absent ? "paths in a script are relative to the script" : error.hint()};
}

void apply_source_schemas(const Properties& properties, Catalog& catalog, Stream& stream) {
  SchemaBinder(properties, catalog, stream, stream.key).bind_source();
  if (!apply_json_validation(properties, catalog, stream))
    SchemaBinder(properties, catalog, stream, stream.value).bind_source();
}

void apply_sink_schemas(const Properties& properties, Catalog& catalog, const Stream& source,
                        Stream& stream) {
  SchemaBinder(properties, catalog, stream, stream.key).bind_sink(source.key);
  SchemaBinder(properties, catalog, stream, stream.value).bind_sink(source.value);
}

}  // namespace weir::plan
