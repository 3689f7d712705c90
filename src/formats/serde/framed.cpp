#include "formats/serde/framed.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <utility>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "formats/common/varint.hpp"
#include "formats/registry/limits.hpp"
#include "formats/serde/frame.hpp"
#include "formats/serde/serde.hpp"
#include "json/parser.hpp"

namespace weir::formats {
namespace {

/// In the order of Language.
constexpr std::array<std::string_view, 4> language_names = {"Avro", "Protobuf", "JSON Schema", "Thrift"};

/// Confluent's serializers leave the length out where the whole value is Avro's `bytes`.
bool is_bare_bytes(const Schema& schema) {
  if (schema.text().language != Language::avro) return false;
  json::Parser parser;
  std::optional<json::Value> type = parser.parse(schema.text().text);
  while (type && type->is(json::Kind::object)) type = type->find("type");
  return type && type->is(json::Kind::string) && type->text() == "bytes";
}

/// The schemas that one thread has met, by their frames.
class Writers {
 public:
  struct Known {
    std::int32_t id = 0;
    SchemaPtr schema;
    std::string objection;  ///< Why it can never be read, if so.
    std::unique_ptr<Decoder> decoder;
    bool lacks_length = false;
  };

  Writers(Format format, SchemaStore& store, std::size_t capacity)
      : format_(format), store_(store), capacity_(capacity) {}

  /// Makes the payload's writer the current one.
  [[nodiscard]] Verdict find(const Payload& payload) {
    const std::string_view source = payload.schema_header().value_or(payload.bytes());
    if (current_ == nullptr || !source.starts_with(current_->first)) [[unlikely]] {
      if (Verdict fault = find_another(payload)) return fault;
    }
    if (!current().objection.empty()) [[unlikely]]
      return Fault{.message = current().objection};
    return std::nullopt;
  }

  [[nodiscard]] Known& current() const { return current_->second; }
  /// Where the data starts.
  [[nodiscard]] std::size_t body_offset(const Payload& payload) const {
    return payload.schema_header() ? 0 : current_->first.size();
  }

 private:
  Verdict find_another(const Payload& payload) {
    if (Verdict fault = frame_.read(payload, format_)) return fault;
    auto found = known_.find(frame_.bytes);
    if (found == known_.end()) {
      Known writer;
      if (Verdict fault = look_up(writer)) return fault;
      // Junk can put any number of paths after the id of a schema that cannot be used.
      if (!writer.schema && known_.size() >= limits::cached_schemas)
        return Fault{.message = writer.objection};
      if (known_.size() >= capacity_) known_.clear();
      found = known_.emplace(frame_.bytes, std::move(writer)).first;
    }
    current_ = &*found;
    return std::nullopt;
  }

  /// A fault is not kept here: the id may yet be registered, and junk has any number of paths.
  Verdict look_up(Known& writer) {
    SchemaStore::Found found;
    try {
      found = frame_.guid.empty() ? store_.by_id(frame_.id) : store_.by_guid(frame_.guid);
    } catch (const UsageError& error) {
      writer.objection = error.what();
      return std::nullopt;
    }
    if (!found.schema) {
      return Fault{.message = fmt::format("unknown schema {} {}: the schema registry does not have it",
                                          frame_.guid.empty() ? "id" : "GUID", frame_.name())};
    }
    if (const Language language = found.schema->text().language; language != traits_of(format_).language) {
      return Fault{.message =
                       fmt::format("schema {} is {}, and the format is {}", frame_.name(),
                                   language_names[static_cast<std::size_t>(language)], name_of(format_))};
    }
    writer.id = found.id;
    writer.schema = frame_.path.empty() ? found.schema : found.schema->at(frame_.path);
    if (writer.schema) return std::nullopt;
    std::string indexes;
    for (const std::int32_t index : frame_.path)
      indexes += fmt::format("{}{}", indexes.empty() ? "" : ", ", index);
    return Fault{.message =
                     fmt::format("schema {} has no message at the indexes [{}]", frame_.name(), indexes)};
  }

  Format format_;
  SchemaStore& store_;
  std::size_t capacity_;
  Frame frame_;
  std::map<std::string, Known, std::less<>> known_;
  std::pair<const std::string, Known>* current_ = nullptr;
};

class Finder final : public WriterFinder {
 public:
  // Its schemas must last, so it forgets none. They are no more than the registry has.
  Finder(Format format, SchemaStore& store)
      : writers_(format, store, std::numeric_limits<std::size_t>::max()) {}

  Verdict find(const Payload& payload, Writer& writer) override {
    if (Verdict fault = writers_.find(payload)) return fault;
    writer = {.id = writers_.current().id,
              .schema = writers_.current().schema.get(),
              .body = payload.bytes().substr(writers_.body_offset(payload))};
    return std::nullopt;
  }

 private:
  Writers writers_;
};

class FramedDecoder final : public Decoder {
 public:
  FramedDecoder(Layout layout, DecoderOptions options, SchemaStore& store)
      : layout_(std::move(layout)),
        options_(std::move(options)),
        writers_(layout_.format, store, limits::cached_codecs) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    if (Verdict fault = writers_.find(payload)) return fault;
    Writers::Known& writer = writers_.current();
    if (!writer.decoder) [[unlikely]] {
      writer.decoder = writer.schema->make_decoder(layout_, options_);
      writer.lacks_length = is_bare_bytes(*writer.schema);
    }
    Payload& body = payload.after(writers_.body_offset(payload));
    return writer.decoder->decode(writer.lacks_length ? with_length(body.bytes()) : body, columns, arena);
  }

 private:
  Payload& with_length(std::string_view bytes) {
    restored_bytes_.clear();
    varint::append(restored_bytes_, varint::to_zigzag(std::ssize(bytes)));
    restored_bytes_ += bytes;
    restored_.reset(restored_bytes_.view());
    return restored_;
  }

  Layout layout_;
  DecoderOptions options_;
  Writers writers_;
  Buffer restored_bytes_;
  Payload restored_;
};

class FramedEncoder final : public Encoder {
 public:
  FramedEncoder(const Layout& layout, SchemaStore& store, std::string_view topic)
      : store_(store),
        schema_(schema_of(layout)),
        subject_(subject_of(layout, topic, schema_->full_name())),
        encoder_(schema_->make_encoder(layout)),
        drops_length_(is_bare_bytes(*schema_)) {
    if (layout.schema_id) frame_ = write_frame(*layout.schema_id, schema_->path());
  }

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    if (Verdict fault = encoder_->encode(columns, out)) return fault;
    if (!out) return std::nullopt;
    if (frame_.empty()) [[unlikely]]
      frame_ = write_frame(store_.registry().id_for(subject_, schema_->text()), schema_->path());
    const char* body = out->begin();
    if (drops_length_) varint::read(body, out->end());
    bytes_.clear();
    bytes_ += frame_;
    bytes_ += std::string_view(body, out->end());
    out = bytes_.view();
    return std::nullopt;
  }

 private:
  SchemaStore& store_;
  SchemaPtr schema_;
  std::string subject_;
  std::unique_ptr<Encoder> encoder_;
  bool drops_length_;
  std::string frame_;  // empty until the schema is registered
  Buffer bytes_;
};

}  // namespace

std::unique_ptr<Decoder> make_framed_decoder(const Layout& layout, const DecoderOptions& options,
                                             SchemaStore& store) {
  return std::make_unique<FramedDecoder>(layout, options, store);
}

std::unique_ptr<Encoder> make_framed_encoder(const Layout& layout, SchemaStore& store,
                                             std::string_view topic) {
  return std::make_unique<FramedEncoder>(layout, store, topic);
}

std::unique_ptr<WriterFinder> make_writer_finder(Format format, SchemaStore& store) {
  return std::make_unique<Finder>(format, store);
}

}  // namespace weir::formats
