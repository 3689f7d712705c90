#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "formats/common/column_binding.hpp"
#include "formats/common/field_matching.hpp"
#include "formats/thrift/codecs.hpp"
#include "formats/thrift/protocol.hpp"

namespace weir::formats::thrift {
namespace {

/// Writes one Value as one type of the IDL.
struct Step {
  const Node* node = nullptr;
  Coercion coercion;
  /// An enum or a uuid that is given as text.
  bool is_text = false;
  /// A map that is given as an ARRAY of STRUCTs.
  bool is_entries = false;
  /// An element; a key and a value; or a struct's fields, by id.
  std::vector<Step> children;

  /// The field that it writes, from a slot of the STRUCT or else from a constant. With neither, it fails.
  const Member* field = nullptr;
  std::optional<std::size_t> slot;
  const Constant* constant = nullptr;
};

class Compiler {
 public:
  Step compile(const Type& type, const Node& node, const std::string& path) {
    Step step{.node = &node};
    if (node.is(Kind::structure) && type.is(TypeKind::structure)) {
      compile_fields(step, type, path);
    } else if (node.is(Kind::map) && (type.is(TypeKind::map) || is_entry_array(type))) {
      step.is_entries = type.is(TypeKind::array);
      const std::span<const Field> parts = (step.is_entries ? type.element() : type).fields();
      step.children.push_back(compile(parts[0].type, *node.key, path));
      step.children.push_back(compile(parts[1].type, *node.item, path));
    } else if ((node.is(Kind::list) || node.is(Kind::set)) && type.is(TypeKind::array)) {
      step.children.push_back(compile(type.element(), *node.item, path));
    } else {
      // A Thrift string is text to its readers, so BYTES are checked on their way into one.
      const Type own = scalar_type(node, node.is(Kind::string) ? Type() : type);
      const bool is_simple = node.item == nullptr && !node.is(Kind::structure);
      const std::optional<Coercion> coercion = is_simple ? Coercion::between(type, own) : std::nullopt;
      if (!coercion) refuse_column(type, path, "Thrift " + node.describe());
      step.coercion = *coercion;
      step.is_text = own.is(TypeKind::string);
    }
    return step;
  }

 private:
  void compile_fields(Step& step, const Type& type, const std::string& path) {
    const Node& node = *step.node;
    const std::vector<std::string> names = node.field_names();
    const Matches sources =
        find_sources(type, match_fields(type.fields(), names), names, path, "Thrift " + node.describe());
    open_.push_back(&node);
    for (const auto& [id, position] : node.by_id) {
      const Member& field = node.fields[position];
      if (const std::optional<std::size_t> slot = sources[position]) {
        const Field& column = type.fields()[*slot];
        step.children.push_back(compile(column.type, *field.type, child_path(path, column.name)));
        step.children.back().field = &field;
        step.children.back().slot = slot;
      } else if (field.default_value || field.is_required) {
        step.children.push_back(
            {.node = field.type, .field = &field, .constant = without_column(field, node)});
      }
    }
    open_.pop_back();
  }

  const Constant* without_column(const Member& field, const Node& owner) {
    static const Constant no_items;
    if (field.default_value) return &*field.default_value;
    if (infer_type(*field.type, open_, budget_)) {
      throw Unfit(fmt::format("the required field {} of the schema's Thrift {} has no column and no default",
                              quote(field.name), owner.describe()));
    }
    // The field has no SQL type, so no column is inferred for it.
    return field.type->item != nullptr ? &no_items : nullptr;
  }

  std::vector<const Node*> open_;
  InferenceBudget budget_;
};

class ThriftEncoder final : public Encoder, Output {
 public:
  ThriftEncoder(DocumentPtr document, const Node& root, const Layout& layout)
      : Output(layout.thrift_protocol),
        document_(std::move(document)),
        program_(Compiler().compile(Type::structure(layout.columns), root, "")) {}

  Verdict encode(std::span<const Value> columns, Bytes& result) override {
    result.reset();
    begin();
    return finish(write_fields(program_, columns), result);
  }

 private:
  bool write(const Step& step, Value value) {
    if (value.is_null()) return refuse("the value is NULL, which a Thrift list, set or map cannot hold");
    if (!coerce(step.coercion, value)) return false;
    switch (step.node->wire) {
      case Wire::boolean: boolean(value.as_boolean()); return true;
      case Wire::real: real(value.as_double()); return true;
      case Wire::string: bytes(value.as_text()); return true;
      case Wire::uuid: return step.is_text ? write_uuid(value.as_text()) : write_uuid_bytes(value.as_text());
      case Wire::structure: return write_fields(step, value.as_items());
      case Wire::map:
      case Wire::set:
      case Wire::list: return write_items(step, value.as_items());
      default:
        return step.is_text ? write_symbol(*step.node, value.as_text())
                            : write_integer(*step.node, value.as_integer());
    }
  }

  bool write_uuid_bytes(std::string_view data) {
    out += data;
    return data.size() == 16 || refuse(fmt::format("a uuid takes 16 bytes, not {}", data.size()));
  }

  bool write_symbol(const Node& node, std::string_view symbol) {
    const auto found = node.numbers.find(symbol);
    if (found == node.numbers.end())
      return refuse(fmt::format("{} is not a symbol of {}", quote(symbol), node.describe()));
    integer(node.wire, found->second);
    return true;
  }

  bool write_integer(const Node& node, std::int64_t number) {
    if (node.is(Kind::enumeration) ? !node.symbols.contains(number) : !node.holds(number)) {
      return refuse(fmt::format("{} is not a value of {}", number, node.describe()));
    }
    integer(node.wire, number);
    return true;
  }

  bool write_fields(const Step& step, std::span<const Value> values) {
    if (step.node->is_union) {
      const auto count = std::ranges::count_if(values, [](Value value) { return !value.is_null(); });
      if (count != 1)
        return refuse(fmt::format("the {} holds one value, but {} are set", step.node->describe(), count));
    }
    std::int16_t previous = 0;
    for (const Step& child : step.children) {
      const Member& field = *child.field;
      const Value value = child.slot ? values[*child.slot] : Value();
      if (child.constant != nullptr) {
        field_header(field, previous);
        constant(*child.node, *child.constant);
      } else if (!value.is_null()) {
        field_header(field, previous);
        if (!write(child, value)) return fail_within(field.name);
      } else if (field.is_required) {
        return refuse(fmt::format("the required field {} is NULL", quote(field.name)));
      }
      if (!check_size()) return false;
    }
    end_fields();
    return true;
  }

  bool write_items(const Step& step, std::span<const Value> items) {
    const std::size_t stride = step.is_entries ? 1 : step.children.size();
    container(*step.node, items.size() / stride);
    for (std::size_t i = 0; i < items.size(); i += stride) {
      if (!write_item(step, items.subspan(i, stride))) return fail_within(std::to_string(i / stride));
      if (!check_size()) return false;
    }
    return true;
  }

  bool write_item(const Step& step, std::span<const Value> parts) {
    if (step.is_entries && !parts[0].is_null()) parts = parts[0].as_items();
    return write(step.children[0], parts[0]) && (parts.size() == 1 || write(step.children[1], parts[1]));
  }

  DocumentPtr document_;
  Step program_;
};

}  // namespace

std::unique_ptr<Encoder> make_thrift_encoder(DocumentPtr document, const Node& root, const Layout& layout) {
  return std::make_unique<ThriftEncoder>(std::move(document), root, layout);
}

}  // namespace weir::formats::thrift
