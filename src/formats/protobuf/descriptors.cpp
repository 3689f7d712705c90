#include "formats/protobuf/descriptors.hpp"

#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/common/varint.hpp"
#include "formats/protobuf/built_in.hpp"
#include "types/number_text.hpp"

namespace weir::formats::protobuf {
namespace {

namespace pb = google::protobuf;
using Tokenizer = pb::io::Tokenizer;
using Parameters = std::map<std::string, std::string>;

/// Confluent writes `option map_entry = true`, which libprotobuf's parser refuses, so it gets this
/// name instead. It has the same length, to keep the columns in messages right.
constexpr std::string_view map_entry_alias = "map_ENTRY";

[[noreturn]] void refuse(std::string_view file, std::string_view reason) {
  throw UsageError(fmt::format("the Protobuf schema{}{} is not valid: {}", file.empty() ? "" : " ",
                               printable(file), printable(reason, 400)));
}

/// Without a collector, libprotobuf would log to standard error.
struct FirstError final : pb::io::ErrorCollector, pb::DescriptorPool::ErrorCollector {
  void RecordError(int line, pb::io::ColumnNumber column, absl::string_view message) override {
    if (line == 0) column -= added_columns;
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }
  void RecordError(absl::string_view /*file*/, absl::string_view element, const pb::Message* /*descriptor*/,
                   ErrorLocation /*location*/, absl::string_view message) override {
    if (text.empty()) text = fmt::format("{}: {}", element, message);
  }

  std::string text;
  /// What was put in front of the user's first line.
  int added_columns = 0;
};

struct Tokens {
  explicit Tokens(std::string_view text) : input(text.data(), static_cast<int>(text.size())) {}

  FirstError error;
  pb::io::ArrayInputStream input;
  Tokenizer tokenizer{&input, &error};
};

std::string with_map_entry_alias(std::string text) {
  constexpr std::string_view name = "map_entry";
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    std::string_view before = std::string_view(text).substr(0, at);
    if (before.empty() || !is_space(before.back())) continue;
    while (!before.empty() && is_space(before.back())) before.remove_suffix(1);
    if (before.ends_with("option")) text.replace(at, name.size(), map_entry_alias);
  }
  return text;
}

bool declares_syntax(std::string_view text) {
  Tokens tokens(text);
  tokens.tokenizer.Next();
  return tokens.tokenizer.current().text == "syntax" || tokens.tokenizer.current().text == "edition";
}

/// Gives the first error, or nothing.
std::string try_parse(const std::string& prefix, const std::string& text, pb::FileDescriptorProto& proto) {
  proto.Clear();
  const std::string whole = prefix + text;
  Tokens tokens(whole);
  tokens.error.added_columns = static_cast<int>(prefix.size());
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&tokens.error);
  if (!parser.Parse(&tokens.tokenizer, &proto) && tokens.error.text.empty()) return "it cannot be parsed";
  return tokens.error.text;
}

struct ParsedFile {
  pb::FileDescriptorProto proto;
  bool was_text = false;
};

ParsedFile parse_file(const std::string& given, std::string_view file) {
  if (given.size() > limits::schema_bytes)
    refuse(file, fmt::format("it is larger than the limit of {}", describe_bytes(limits::schema_bytes)));
  ParsedFile parsed;
  if (const std::optional<std::string> bytes = base64::decode(given)) {
    if (parsed.proto.ParsePartialFromString(*bytes)) return parsed;
  }
  parsed.was_text = true;
  const std::string text = with_map_entry_alias(given);
  // The parser logs a missing syntax line. Without one, fields that have no label can only be proto3.
  const bool has_syntax = declares_syntax(text);
  const std::string error = try_parse(has_syntax ? "" : "syntax='proto2';", text, parsed.proto);
  if (!error.empty() && (has_syntax || !try_parse("syntax='proto3';", text, parsed.proto).empty()))
    refuse(file, error);
  return parsed;
}

const pb::FileDescriptor* compiled_in(const std::string& path) {
  if (!path.starts_with("google/protobuf/")) return nullptr;
  return pb::DescriptorPool::generated_pool()->FindFileByName(path);
}

bool is_built_in(const std::string& path) { return built_in_text(path) || compiled_in(path) != nullptr; }

/// Collects each `{ key: "k" value: "v" }` of an option's value.
void read_text_parameters(const std::string& aggregate, Parameters& parameters) {
  Tokens tokens(aggregate);
  Parameters entry;
  std::string label;
  for (bool more = true; more;) {
    more = tokens.tokenizer.Next();
    const Tokenizer::Token& token = tokens.tokenizer.current();
    if (!more || token.text == "}" || token.text == ">") {
      parameters[entry["key"]] = entry["value"];
      entry.clear();
    } else if (token.type == Tokenizer::TYPE_IDENTIFIER) {
      label = token.text;
    } else if (token.type == Tokenizer::TYPE_STRING) {
      Tokenizer::ParseStringAppend(token.text, &entry[label]);
    }
  }
}

std::vector<std::string> delimited_fields(const std::string& message, int number) {
  std::vector<std::string> found;
  pb::UnknownFieldSet fields;
  if (!fields.ParseFromString(message)) return found;
  for (int i = 0; i < fields.field_count(); ++i) {
    const pb::UnknownField& field = fields.field(i);
    if (field.number() == number && field.type() == pb::UnknownField::TYPE_LENGTH_DELIMITED)
      found.emplace_back(field.length_delimited());
  }
  return found;
}

/// The `params` of Confluent's `field_meta`, from text or from a serialized descriptor.
Parameters parameters_of(const pb::FieldOptions& options) {
  Parameters parameters;
  for (const pb::UninterpretedOption& option : options.uninterpreted_option()) {
    if (option.name_size() > 0 && option.name(0).name_part().ends_with("field_meta"))
      read_text_parameters(option.aggregate_value(), parameters);
  }
  constexpr int field_meta_number = 1088;
  for (const std::string& meta : delimited_fields(options.SerializePartialAsString(), field_meta_number)) {
    for (const std::string& entry : delimited_fields(meta, 2)) {
      const std::vector<std::string> keys = delimited_fields(entry, 1);
      const std::vector<std::string> values = delimited_fields(entry, 2);
      if (!keys.empty() && !values.empty()) parameters[keys.back()] = values.back();
    }
  }
  return parameters;
}

std::optional<Type> decimal_of(Parameters parameters) {
  const std::optional<std::int64_t> precision = parse_integer(parameters["precision"]);
  const std::optional<std::int64_t> scale = parse_integer(parameters["scale"]);
  if (!precision && !scale) return std::nullopt;
  const std::int64_t after = std::clamp<std::int64_t>(scale.value_or(0), 0, limits::decimal_digits);
  const std::int64_t digits = std::clamp<std::int64_t>(
      precision.value_or(default_precision), std::max<std::int64_t>(after, 1), limits::decimal_digits);
  return Type::decimal(static_cast<int>(digits), static_cast<int>(after));
}

bool affects_encoding(const pb::UninterpretedOption& option) {
  if (option.name_size() == 0) return false;
  for (const auto& part : option.name()) {
    if (part.is_extension()) return false;
  }
  const std::string& name = option.name(0).name_part();
  return name == "packed" || name == "allow_alias" || name == "features";
}

/// Registries accept options that nothing declares.
template <class Proto>
void drop_other_options(Proto& proto) {
  if (!proto.has_options()) return;
  auto& options = *proto.mutable_options()->mutable_uninterpreted_option();
  pb::RepeatedPtrField<pb::UninterpretedOption> kept;
  for (const pb::UninterpretedOption& option : options) {
    if (affects_encoding(option)) *kept.Add() = option;
  }
  options.Swap(&kept);
}

void tidy_enum(pb::EnumDescriptorProto& proto) {
  drop_other_options(proto);
  for (pb::EnumValueDescriptorProto& value : *proto.mutable_value()) value.clear_options();
}

std::string within(std::string_view scope, std::string_view name) {
  return fmt::format("{}{}{}", scope, scope.empty() ? "" : ".", name);
}

/// What the options said before they were dropped, by full name.
struct Notes {
  std::map<std::string, Type> decimals;
  std::set<std::string> map_entries;
};

void tidy_message(pb::DescriptorProto& proto, std::string_view scope, Notes& notes) {
  const std::string name = within(scope, proto.name());
  for (const pb::UninterpretedOption& option : proto.options().uninterpreted_option()) {
    if (option.name_size() == 1 && option.name(0).name_part() == map_entry_alias &&
        option.identifier_value() == "true")
      notes.map_entries.insert(name);
  }
  drop_other_options(proto);
  // Names such as a_b and aB clash only in Protobuf's JSON form, which is not in use here.
  pb::MessageOptions& options = *proto.mutable_options();
  if (const pb::FieldDescriptor* lenient =
          pb::MessageOptions::descriptor()->FindFieldByName("deprecated_legacy_json_field_conflicts"))
    pb::MessageOptions::GetReflection()->SetBool(&options, lenient, true);

  proto.clear_extension();
  proto.clear_extension_range();
  for (pb::FieldDescriptorProto& field : *proto.mutable_field()) {
    if (const std::optional<Type> decimal = decimal_of(parameters_of(field.options())))
      notes.decimals[within(name, field.name())] = *decimal;
    drop_other_options(field);
  }
  for (pb::OneofDescriptorProto& oneof : *proto.mutable_oneof_decl()) oneof.clear_options();
  for (pb::EnumDescriptorProto& nested : *proto.mutable_enum_type()) tidy_enum(nested);
  for (pb::DescriptorProto& nested : *proto.mutable_nested_type()) tidy_message(nested, name, notes);
}

void tidy_file(pb::FileDescriptorProto& proto, Notes& notes) {
  drop_other_options(proto);
  if (proto.has_options()) proto.mutable_options()->clear_optimize_for();
  proto.clear_source_code_info();
  proto.clear_service();
  proto.clear_extension();
  proto.clear_dependency();
  proto.clear_public_dependency();
  proto.clear_weak_dependency();
  proto.clear_option_dependency();
  for (pb::EnumDescriptorProto& type : *proto.mutable_enum_type()) tidy_enum(type);
  for (pb::DescriptorProto& type : *proto.mutable_message_type()) tidy_message(type, proto.package(), notes);
}

/// Builds a text after all that it imports.
class Linker {
 public:
  struct Linked {
    const pb::FileDescriptor* file = nullptr;
    bool was_text = false;
  };

  Linked link(const SchemaText& text, std::string_view file, std::size_t depth) {
    // One file can be imported by two paths, and two files by the same one.
    if (const auto known = by_text_.find(text.text); known != by_text_.end()) {
      if (known->second.file == nullptr) refuse(file, "it imports itself");
      return known->second;
    }
    if (depth > limits::binary_depth || by_text_.size() >= max_files) {
      refuse(file, fmt::format("imports are limited to {} files, {} deep", with_commas(max_files),
                               limits::binary_depth));
    }
    Linked& linked = by_text_[text.text];
    const std::string unique_name = fmt::format("{} ({})", file, by_text_.size());
    for (const SchemaText::Reference& reference : text.references)
      references_.emplace(reference.name, reference.schema.get());

    ParsedFile parsed = parse_file(text.text, file);
    parsed.proto.set_name(unique_name);
    linked = {.file = build(parsed.proto, text, file, depth), .was_text = parsed.was_text};
    return linked;
  }

  [[nodiscard]] const Notes& notes() const { return notes_; }

 private:
  const pb::FileDescriptor* build(pb::FileDescriptorProto& proto, const SchemaText& text,
                                  std::string_view file, std::size_t depth) {
    std::set<std::string> imports;
    for (const std::string& path : proto.dependency()) {
      const pb::FileDescriptor* imported =
          is_built_in(path) ? built_in(path) : link(referred(text, path, file), path, depth + 1).file;
      imports.emplace(imported->name());
    }
    tidy_file(proto, notes_);
    for (const std::string& name : imports) {
      proto.add_public_dependency(proto.dependency_size());
      proto.add_dependency(name);
    }
    FirstError error;
    const pb::FileDescriptor* built = pool_.BuildFileCollectingErrors(proto, &error);
    if (built == nullptr) refuse(file, error.text);
    return built;
  }

  const pb::FileDescriptor* built_in(const std::string& path) {
    if (const pb::FileDescriptor* known = pool_.FindFileByName(path)) return known;
    pb::FileDescriptorProto proto;
    if (const std::optional<std::string_view> text = built_in_text(path)) {
      proto = parse_file(std::string(*text), path).proto;
    } else {
      compiled_in(path)->CopyTo(&proto);
    }
    proto.set_name(path);
    return build(proto, SchemaText(), path, 0);
  }

  /// Some clients list the imports of imports with the first file.
  [[nodiscard]] const SchemaText& referred(const SchemaText& text, const std::string& path,
                                           std::string_view file) const {
    const auto own = std::ranges::find(text.references, path, &SchemaText::Reference::name);
    if (own != text.references.end() && own->schema) return *own->schema;
    const auto other = references_.find(path);
    if (other == references_.end() || other->second == nullptr)
      refuse(file, fmt::format("it imports {}, which is not among its references", quote(path)));
    return *other->second;
  }

  pb::DescriptorPool pool_;
  Notes notes_;
  std::map<std::string_view, Linked> by_text_;
  std::map<std::string, const SchemaText*> references_;
};

Kind kind_of(const pb::FieldDescriptor& field) {
  using F = pb::FieldDescriptor;
  switch (field.type()) {
    case F::TYPE_INT32: return Kind::int32;
    case F::TYPE_SINT32: return Kind::sint32;
    case F::TYPE_SFIXED32: return Kind::sfixed32;
    case F::TYPE_UINT32: return Kind::uint32;
    case F::TYPE_FIXED32: return Kind::fixed32;
    case F::TYPE_INT64: return Kind::int64;
    case F::TYPE_SINT64: return Kind::sint64;
    case F::TYPE_SFIXED64: return Kind::sfixed64;
    case F::TYPE_UINT64: return Kind::uint64;
    case F::TYPE_FIXED64: return Kind::fixed64;
    case F::TYPE_FLOAT: return Kind::float32;
    case F::TYPE_DOUBLE: return Kind::float64;
    case F::TYPE_BOOL: return Kind::boolean;
    case F::TYPE_ENUM: return Kind::enumeration;
    case F::TYPE_STRING: return Kind::string;
    case F::TYPE_BYTES: return Kind::bytes;
    case F::TYPE_GROUP: return Kind::group;
    default: return Kind::message;
  }
}

std::uint64_t default_bits(const pb::FieldDescriptor& field, Kind kind) {
  switch (kind) {
    case Kind::int32:
    case Kind::sfixed32: return static_cast<std::uint64_t>(field.default_value_int32());
    case Kind::sint32: return varint::to_zigzag(field.default_value_int32());
    case Kind::uint32:
    case Kind::fixed32: return field.default_value_uint32();
    case Kind::int64:
    case Kind::sfixed64: return static_cast<std::uint64_t>(field.default_value_int64());
    case Kind::sint64: return varint::to_zigzag(field.default_value_int64());
    case Kind::uint64:
    case Kind::fixed64: return field.default_value_uint64();
    case Kind::float32: return std::bit_cast<std::uint32_t>(field.default_value_float());
    case Kind::float64: return std::bit_cast<std::uint64_t>(field.default_value_double());
    case Kind::boolean: return field.default_value_bool() ? 1 : 0;
    case Kind::enumeration: return static_cast<std::uint64_t>(field.default_value_enum()->number());
    default: return 0;
  }
}

/// Copies a file's messages, and those that they use, into a model.
class Copier {
 public:
  Copier(Model& model, const Notes& notes) : model_(model), notes_(notes) {}

  void copy(const Linker::Linked& linked) {
    for (int i = 0; i < linked.file->message_type_count(); ++i)
      model_.roots.push_back(place(*linked.file->message_type(i), {i}, linked.was_text));
    // A list and not recursion, since chains of messages can be long.
    while (!unfilled_.empty()) {
      const pb::Descriptor* next = unfilled_.back();
      unfilled_.pop_back();
      fill(*messages_.at(next), *next);
    }
  }

 private:
  const Message* place(const pb::Descriptor& type, const std::vector<std::int32_t>& path, bool was_text) {
    Message& message = message_for(type);
    message.path = path;
    for (int i = 0; i < type.nested_type_count(); ++i) {
      // Indexes count the messages that the schema spells out, and text has none for a `map`.
      if (was_text && type.nested_type(i)->options().map_entry()) continue;
      std::vector<std::int32_t> inner = path;
      inner.push_back(static_cast<std::int32_t>(message.nested.size()));
      message.nested.push_back(place(*type.nested_type(i), inner, was_text));
    }
    return &message;
  }

  Message& message_for(const pb::Descriptor& type) {
    Message*& message = messages_[&type];
    if (message == nullptr) {
      message = &model_.messages.emplace_back();
      unfilled_.push_back(&type);
    }
    return *message;
  }

  const Enum* enum_for(const pb::EnumDescriptor& type) {
    Enum*& copied = enums_[&type];
    if (copied != nullptr) return copied;
    copied = &model_.enums.emplace_back();
    copied->name = type.name();
    copied->is_closed = type.is_closed();
    for (int i = 0; i < type.value_count(); ++i) {
      const std::string name(type.value(i)->name());
      copied->names.emplace(type.value(i)->number(), name);
      copied->numbers.emplace(name, type.value(i)->number());
    }
    return copied;
  }

  void fill(Message& message, const pb::Descriptor& type) {
    message.full_name = type.full_name();
    message.is_map_entry = type.options().map_entry() || notes_.map_entries.contains(message.full_name);
    if (const std::string file(type.file()->name()); is_built_in(file))
      message.meaning = built_in_meaning(file, message.full_name);
    for (int i = 0; i < type.field_count(); ++i) message.fields.push_back(field_for(*type.field(i)));
    for (int i = 0; i < type.real_oneof_decl_count(); ++i) {
      std::string name = fmt::format("{}_{}", type.oneof_decl(i)->name(), i);
      while (type.FindFieldByName(name) != nullptr) name += '_';
      message.oneofs.push_back(std::move(name));
    }
  }

  MessageField field_for(const pb::FieldDescriptor& source) {
    MessageField field;
    field.name = source.name();
    field.number = static_cast<std::uint32_t>(source.number());
    field.kind = kind_of(source);
    field.is_repeated = source.is_repeated();
    field.is_packed = source.is_packed();
    field.is_required = source.is_required();
    field.has_presence = source.has_presence();
    field.declares_default = source.has_default_value();
    field.default_bits = default_bits(source, field.kind);
    if (field.kind == Kind::string || field.kind == Kind::bytes)
      field.default_text = source.default_value_string();
    if (const pb::OneofDescriptor* oneof = source.real_containing_oneof())
      field.oneof = static_cast<std::size_t>(oneof->index());
    if (source.message_type() != nullptr) field.message = &message_for(*source.message_type());
    if (source.enum_type() != nullptr) field.enumeration = enum_for(*source.enum_type());
    if (const auto noted = notes_.decimals.find(std::string(source.full_name()));
        noted != notes_.decimals.end())
      field.decimal = noted->second;
    return field;
  }

  Model& model_;
  const Notes& notes_;
  std::map<const pb::Descriptor*, Message*> messages_;
  std::map<const pb::EnumDescriptor*, Enum*> enums_;
  std::vector<const pb::Descriptor*> unfilled_;
};

}  // namespace

std::shared_ptr<const Model> build_model(const SchemaText& text, std::string_view file) {
  Linker linker;
  const Linker::Linked linked = linker.link(text, file, 0);
  if (linked.file->message_type_count() == 0) refuse(file, "it declares no message");
  auto model = std::make_shared<Model>();
  model->text = text;
  Copier(*model, linker.notes()).copy(linked);
  return model;
}

std::vector<std::string> foreign_imports(const std::string& text, std::string_view file) {
  const ParsedFile parsed = parse_file(text, file);
  std::vector<std::string> paths;
  for (const std::string& path : parsed.proto.dependency()) {
    if (!is_built_in(path) && !std::ranges::contains(paths, path)) paths.push_back(path);
  }
  return paths;
}

}  // namespace weir::formats::protobuf
