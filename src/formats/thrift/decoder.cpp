#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "formats/common/binary_values.hpp"
#include "formats/common/field_matching.hpp"
#include "formats/thrift/codecs.hpp"
#include "formats/thrift/protocol.hpp"

namespace weir::formats::thrift {
namespace {

enum class Op : std::uint8_t {
  boolean,
  integer,
  real,
  string,
  bytes,
  uuid,
  uuid_bytes,
  symbol,
  structure,  ///< Its children fill their slots.
  list,       ///< Its child reads each element.
  map,        ///< Its children read each key and value.
  entries,    ///< The same, into an ARRAY of STRUCTs.
  mismatch,
};

/// Reads one value of the IDL's type as one SQL type.
struct Step {
  Op op = Op::mismatch;
  /// Its place in the STRUCT that it is part of.
  std::size_t slot = 0;
  const Node* node = nullptr;
  Coercion coercion;
  std::vector<Step> children;
  /// Of a struct: for each field, where the children that read it start, and at last where all end.
  std::vector<std::uint32_t> starts;
  /// Of a struct: each field that is wanted and has a default, and that default as data.
  std::vector<std::pair<std::size_t, std::string>> defaults;
  Type type;
};

Op scalar_op(const Node& node, const Type& own) {
  const bool is_text = own.is(TypeKind::string);
  switch (node.wire) {
    case Wire::boolean: return Op::boolean;
    case Wire::real: return Op::real;
    case Wire::string: return is_text ? Op::string : Op::bytes;
    case Wire::uuid: return is_text ? Op::uuid : Op::uuid_bytes;
    default: return is_text ? Op::symbol : Op::integer;
  }
}

Step compile(const Node& node, const Type& type, ThriftProtocol protocol,
             const std::vector<bool>& skipped = {});

void compile_fields(Step& step, ThriftProtocol protocol, const std::vector<bool>& skipped) {
  const Node& node = *step.node;
  const Matches matches = match_fields(step.type.fields(), node.field_names());
  std::vector<std::vector<std::size_t>> slots(node.fields.size());
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] && (i >= skipped.size() || !skipped[i])) slots[*matches[i]].push_back(i);
  }
  step.starts.push_back(0);
  for (std::size_t position = 0; position < slots.size(); ++position) {
    const Member& field = node.fields[position];
    for (const std::size_t slot : slots[position]) {
      step.children.push_back(compile(*field.type, step.type.fields()[slot].type, protocol));
      step.children.back().slot = slot;
    }
    step.starts.push_back(static_cast<std::uint32_t>(step.children.size()));
    if (slots[position].empty() || !field.default_value) continue;
    Output data(protocol);
    data.constant(*field.type, *field.default_value);
    step.defaults.emplace_back(position, data.out.view());
  }
}

/// There is a step for each part of the SQL type, so a struct that holds itself needs no care.
Step compile(const Node& node, const Type& type, ThriftProtocol protocol, const std::vector<bool>& skipped) {
  Step step{.node = &node, .type = type};
  if (node.is(Kind::structure)) {
    if (!type.is(TypeKind::structure)) return step;
    step.op = Op::structure;
    compile_fields(step, protocol, skipped);
  } else if (node.is(Kind::map)) {
    const bool is_map = type.is(TypeKind::map) && !type.key().is_nested();
    if (!is_map && !is_entry_array(type)) return step;
    step.op = is_map ? Op::map : Op::entries;
    const std::span<const Field> parts = (is_map ? type : type.element()).fields();
    step.children.push_back(compile(*node.key, parts[0].type, protocol));
    step.children.push_back(compile(*node.item, parts[1].type, protocol));
  } else if (node.item != nullptr) {
    if (!type.is(TypeKind::array)) return step;
    step.op = Op::list;
    step.children.push_back(compile(*node.item, type.element(), protocol));
  } else if (const std::optional<Coercion> coercion = Coercion::between(scalar_type(node, type), type)) {
    step.op = scalar_op(node, scalar_type(node, type));
    step.coercion = *coercion;
  }
  return step;
}

/// Runs the steps over one record at a time.
class Machine : public Input {
 public:
  using Input::Input;

  /// `out` starts as NULLs.
  bool read_fields(const Step& step, std::span<Value> out) {
    const auto on_field = [&](std::size_t position) { return read_field(step, position, out); };
    const auto on_end = [&](SeenFields seen) {
      return step.defaults.empty() || read_defaults(step, seen, out);
    };
    return fields(*step.node, on_field, on_end);
  }

 private:
  /// No column may want a field, or several may.
  [[gnu::always_inline]] bool read_field(const Step& step, std::size_t position, std::span<Value> out) {
    const std::size_t first = step.starts[position];
    const std::size_t end = step.starts[position + 1];
    if (first == end) return check(*step.node->fields[position].type);
    const Place value = place();
    for (std::size_t i = first; i < end; ++i) {
      if (i != first) resume(value);
      if (!read(step.children[i], out[step.children[i].slot])) return false;
    }
    return true;
  }

  bool read_defaults(const Step& step, SeenFields seen, std::span<Value> out) {
    const Place after = place();
    for (const auto& [position, data] : step.defaults) {
      if (seen.has(position)) continue;
      resume({.data = data});
      if (!read_field(step, position, out)) return fail_within(step.node->fields[position].name);
    }
    resume(after);
    return true;
  }

  /// The most common values are read here, without a call.
  [[gnu::always_inline]] bool read(const Step& step, Value& out) {
    if (step.op == Op::string) {
      std::string_view text;
      if (!bytes(text) || !check_utf8(text)) return false;
      out = Value::of_text(text);
    } else if (step.op == Op::integer) {
      std::int64_t number = 0;
      if (!integer(step.node->wire, number)) return false;
      out = Value::of_integer(number);
    } else if (!read_otherwise(step, out)) {
      return false;
    }
    return step.coercion.is_identity() || coerce(step.coercion, out);
  }

  [[gnu::noinline]] bool read_otherwise(const Step& step, Value& out) {
    bool flag = false;
    double number = 0;
    std::string_view data;
    switch (step.op) {
      case Op::boolean:
        if (!boolean(flag)) return false;
        out = Value::of_boolean(flag);
        return true;
      case Op::real:
        if (!real(number)) return false;
        out = Value::of_double(number);
        return true;
      case Op::bytes:
      case Op::uuid:
      case Op::uuid_bytes:
        if (!(step.op == Op::bytes ? bytes(data) : uuid(data))) return false;
        out = Value::of_text(step.op == Op::uuid ? uuid_to_text(data, arena()) : data);
        return true;
      case Op::symbol: return read_symbol(*step.node, out);
      case Op::structure: return read_struct(step, out);
      case Op::mismatch: return fail_mismatch(step);
      default: return read_items(step, out);
    }
  }

  bool read_symbol(const Node& node, Value& out) {
    std::int64_t number = 0;
    if (!integer(node.wire, number)) return false;
    const auto found = node.symbols.find(number);
    if (found == node.symbols.end())
      return fail(FaultStage::type, fmt::format("the {} has no symbol number {}", node.describe(), number));
    out = Value::of_text(found->second);
    return true;
  }

  bool read_struct(const Step& step, Value& out) {
    const std::optional<std::span<Value>> room = room_for(step.type.fields().size());
    if (!room) return false;
    out = Value::of_items(*room);
    return read_fields(step, *room);
  }

  bool read_items(const Step& step, Value& out) {
    Container header;
    if (!container(*step.node, header)) return false;
    const std::size_t stride = step.children.size();
    const std::optional<std::span<Value>> room = room_for(header.count * stride);
    if (!room) return false;
    const std::span<Value> items = *room;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!read(step.children[i & (stride - 1)], items[i])) return fail_within(std::to_string(i / stride));
    }
    if (step.op == Op::entries) return pair_up(items, out);
    out =
        Value::of_items(step.op == Op::map ? without_repeated_keys(items, step.type.key(), arena()) : items);
    return true;
  }

  bool pair_up(std::span<const Value> items, Value& out) {
    const std::optional<std::span<Value>> entries = room_for(items.size() / 2);
    if (!entries) return false;
    for (std::size_t i = 0; i < entries->size(); ++i)
      (*entries)[i] = Value::of_items(items.subspan(2 * i, 2));
    out = Value::of_items(*entries);
    return true;
  }

  [[gnu::cold]] bool fail_mismatch(const Step& step) {
    return fail(FaultStage::type, fmt::format("expected {}, found a Thrift {}",
                                              printable(step.type.to_string(), 100), step.node->describe()));
  }
};

/// Byte 0 and an id, which is small. In Thrift, that byte would end the struct.
bool looks_framed(std::string_view bytes) {
  constexpr std::size_t frame_bytes = 5;
  return bytes.size() >= frame_bytes && bytes[0] == 0 && bytes[1] == 0;
}

class ThriftDecoder final : public Decoder {
 public:
  ThriftDecoder(DocumentPtr document, const Node& root, const Layout& layout, const DecoderOptions& options)
      : document_(std::move(document)),
        protocol_(layout.thrift_protocol),
        program_(compile(root, Type::structure(layout.columns), protocol_, options.skipped)),
        machine_(protocol_) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    std::ranges::fill(columns, Value());
    machine_.begin(payload.bytes(), arena);
    if (machine_.read_fields(program_, columns) && machine_.finish()) return std::nullopt;
    Fault fault = machine_.take_fault();
    if (looks_framed(payload.bytes())) {
      fault.message +=
          "; the bytes look like a Schema Registry frame, which AVRO, PROTOBUF and JSON_SR have "
          "and THRIFT has not";
    } else if (fault.stage == FaultStage::decode) {
      fault.message += hint(payload, arena);
    }
    return fault;
  }

 private:
  [[gnu::cold]] std::string_view hint(Payload& payload, Arena& arena) const {
    if (is_json_document(payload)) return "; the bytes look like JSON, not Thrift";
    const std::string_view bytes = payload.bytes();
    const bool is_binary = protocol_ == ThriftProtocol::binary;
    Input other(is_binary ? ThriftProtocol::compact : ThriftProtocol::binary);
    other.begin(bytes, arena);
    if (other.check(*program_.node) && other.finish()) {
      return is_binary ? "; the bytes look like THRIFT_PROTOCOL='COMPACT'"
                       : "; the bytes look like THRIFT_PROTOCOL='BINARY'";
    }
    const bool is_call = bytes.starts_with("\x80\x01") || bytes.starts_with("\x82\x21");
    return is_call ? "; the bytes look like a message of a Thrift service, not a bare struct" : "";
  }

  DocumentPtr document_;
  ThriftProtocol protocol_;
  Step program_;
  Machine machine_;
};

}  // namespace

std::unique_ptr<Decoder> make_thrift_decoder(DocumentPtr document, const Node& root, const Layout& layout,
                                             const DecoderOptions& options) {
  return std::make_unique<ThriftDecoder>(std::move(document), root, layout, options);
}

}  // namespace weir::formats::thrift
