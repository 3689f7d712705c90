#include "formats/avro/read_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/avro/sql_types.hpp"

namespace weir::formats::avro {
namespace {

using Op = ReadStep::Op;

ReadStep mismatch(std::string message) { return {.op = Op::mismatch, .text = std::move(message)}; }

ReadStep around(Op op, ReadStep child) {
  ReadStep step{.op = op, .slot = child.slot, .name = child.name};
  step.children.push_back(std::move(child));
  return step;
}

ReadStep in_slot(ReadStep step, std::size_t slot, std::string_view name) {
  step.slot = static_cast<std::uint32_t>(slot);
  step.name = name;
  return step;
}

ReadStep coerced(ReadStep step, const Coercion& coercion) {
  if (coercion.is_identity()) return step;
  step = around(Op::coerce, std::move(step));
  step.coercion = coercion;
  return step;
}

bool is_promotion(Kind from, Kind to) {
  if (from >= Kind::int32 && to <= Kind::float64) return from < to;
  return (from == Kind::string && to == Kind::bytes) || (from == Kind::bytes && to == Kind::string);
}

bool has_same_name(const Node& writer, const Node& reader) {
  return short_name(writer.name) == short_name(reader.name) ||
         std::ranges::contains(reader.aliases, writer.name);
}

/// The branch of the reader's union that takes a type of the writer's.
std::optional<std::size_t> find_branch(const Node& writer, const Node& choice) {
  const auto closeness = [&](const Node* branch) {
    if (branch->kind != writer.kind) return is_promotion(writer.kind, branch->kind) ? 1 : 0;
    if (branch->name == writer.name) return 3;
    return has_same_name(writer, *branch) || choice.is_optional() ? 2 : 0;
  };
  const auto best = std::ranges::max_element(choice.branches, {}, closeness);
  if (best == choice.branches.end() || closeness(*best) == 0) return std::nullopt;
  return best - choice.branches.begin();
}

std::optional<std::size_t> find_written_field(const Node& writer, const Member& field) {
  std::optional<std::size_t> position = writer.position_of(field.name);
  for (const std::string& alias : field.aliases) {
    if (!position) position = writer.position_of(alias);
  }
  return position;
}

Op scalar_op(const Node& writer, const Node& reader, Logical logical, const Type& type) {
  if (logical == Logical::decimal) return Op::decimal;
  if (logical == Logical::uuid) return Op::uuid;
  if (logical == Logical::time || logical == Logical::timestamp) return Op::time;
  switch (writer.kind) {
    case Kind::boolean: return Op::boolean;
    case Kind::int32: return Op::int32;
    case Kind::int64: return Op::int64;
    case Kind::float32: return type.is(TypeKind::double_precision) ? Op::float32 : Op::float32_digits;
    case Kind::float64: return Op::float64;
    case Kind::fixed: return Op::fixed;
    case Kind::enumeration: return Op::symbol;
    default: return reader.is(Kind::string) ? Op::string : Op::bytes;
  }
}

class Compiler {
 public:
  Compiler(const Type& root, const std::vector<bool>& skipped) : root_(&root), skipped_(skipped) {}

  ReadStep compile(const Node& writer, const Node& reader, const Type& type) {
    spend(1);
    if (writer.is(Kind::choice)) return from_union(writer, reader, type);
    if (reader.is(Kind::choice)) return to_union(writer, reader, type);
    if ((writer.kind != reader.kind && !is_promotion(writer.kind, reader.kind)) ||
        writer.size != reader.size) {
      return unresolved(writer, reader);
    }
    switch (writer.kind) {
      case Kind::null: return {.node = &writer};
      case Kind::record: return record(writer, reader, type);
      case Kind::array: return array(writer, reader, type);
      case Kind::map: return map(writer, reader, type);
      default: return scalar(writer, reader, type);
    }
  }

 private:
  static ReadStep unresolved(const Node& writer, const Node& reader) {
    return mismatch(fmt::format("the data holds an Avro {}, which does not resolve to the schema's {}",
                                writer.describe(), reader.describe()));
  }

  static ReadStep unfit(const Node& node, const Type& type) {
    return mismatch(
        fmt::format("expected {}, found an Avro {}", printable(type.to_string(), 100), node.describe()));
  }

  ReadStep from_union(const Node& writer, const Node& reader, const Type& type) {
    // Of several records, only the one of the reader's name is the reader's.
    const bool picks =
        reader.is(Kind::record) && std::ranges::any_of(writer.branches, [&](const Node* branch) {
          return branch->is(Kind::record) && has_same_name(*branch, reader);
        });
    ReadStep step{.op = Op::choice, .node = &writer};
    for (const Node* branch : writer.branches) {
      step.children.push_back(picks && !has_same_name(*branch, reader) ? unresolved(*branch, reader)
                                                                       : compile(*branch, reader, type));
    }
    if (!writer.is_optional() || step.children[*writer.null_branch()].op != Op::skip) return step;

    const std::size_t other = 1 - *writer.null_branch();
    ReadStep value = std::move(step.children[other]);
    value.is_optional = true;
    value.tag = static_cast<char>(2 * other);
    value.choice = &writer;
    return value;
  }

  ReadStep to_union(const Node& writer, const Node& reader, const Type& type) {
    spend(reader.branches.size() / cheap_parts);
    const std::optional<std::size_t> position = find_branch(writer, reader);
    if (!position) return unresolved(writer, reader);
    const Node& branch = *reader.branches[*position];
    const std::optional<Matches>& matches = branch_fields(type, reader);
    if (writer.is(Kind::null) || !matches) return compile(writer, branch, type);

    std::vector<ReadStep> readers;
    for (std::size_t i = 0; i < matches->size(); ++i) {
      if ((*matches)[i] != position || is_skipped(type, i)) continue;
      readers.push_back(in_slot(compile(writer, branch, type.fields()[i].type), i,
                                branch.name.empty() ? name_of(branch.kind) : short_name(branch.name)));
    }
    ReadStep step{.op = Op::record, .width = static_cast<std::uint32_t>(matches->size())};
    add_field(step, writer, "", std::move(readers));
    return step;
  }

  /// Empty unless the type has a field for each branch. Every branch of the writer's asks.
  const std::optional<Matches>& branch_fields(const Type& type, const Node& choice) {
    const auto [found, is_new] = branch_fields_.try_emplace({type.fields().data(), &choice});
    if (is_new && has_field_for_each_branch(type, choice)) found->second = match_members(type, choice);
    return found->second;
  }

  ReadStep record(const Node& writer, const Node& reader, const Type& type) {
    if (!type.is(TypeKind::structure)) return unfit(writer, type);
    spend(writer.fields.size() + ((reader.fields.size() + type.fields().size()) / cheap_parts));
    const Matches matches = match_members(type, reader);
    ReadStep step{.op = Op::record, .width = static_cast<std::uint32_t>(matches.size())};
    std::vector<std::vector<ReadStep>> readers(writer.fields.size());
    std::vector<ReadStep> absent;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      if (!matches[i] || is_skipped(type, i)) continue;
      const Member& field = reader.fields[*matches[i]];
      const Type& column = type.fields()[i].type;
      if (const std::optional<std::size_t> position = find_written_field(writer, field)) {
        const Member& written = writer.fields[*position];
        readers[*position].push_back(in_slot(compile(*written.type, *field.type, column), i, written.name));
      } else if (field.default_bytes) {
        spend(field.default_bytes->size() / sizeof(ReadStep));
        absent.push_back(
            around(Op::fallback, in_slot(compile(*field.type, *field.type, column), i, field.name)));
        absent.back().text = *field.default_bytes;
      } else if (!field.type->null_branch()) {
        absent.push_back(in_slot(mismatch("the data lacks this field, and the schema gives it no default"), i,
                                 field.name));
      }
    }
    for (std::size_t i = 0; i < readers.size(); ++i) {
      add_field(step, *writer.fields[i].type, writer.fields[i].name, std::move(readers[i]));
    }
    for (ReadStep& child : absent) step.children.push_back(std::move(child));
    return step;
  }

  /// No column may want a field, or several may.
  static void add_field(ReadStep& parent, const Node& written, std::string_view name,
                        std::vector<ReadStep> readers) {
    if (readers.empty()) parent.children.push_back({.node = &written, .name = name});
    for (ReadStep& step : readers) {
      parent.children.push_back(&step == &readers.back() ? std::move(step)
                                                         : around(Op::peek, std::move(step)));
    }
  }

  ReadStep array(const Node& writer, const Node& reader, const Type& type) {
    ReadStep step{.op = Op::array, .node = &writer};
    if (type.is(TypeKind::array)) {
      step.children.push_back(compile(*writer.item, *reader.item, type.element()));
    } else if (type.is(TypeKind::map) && writer.holds_entries() && reader.holds_entries() &&
               !type.key().is_nested()) {
      step.op = Op::entries;
      step.key_type = type.key();
      step.children.push_back(
          record(*writer.item, *reader.item, entry_types_.emplace_back(entry_type(type))));
    } else {
      return unfit(writer, type);
    }
    return step;
  }

  ReadStep map(const Node& writer, const Node& reader, const Type& type) {
    static const Node key{.kind = Kind::string};
    if (!type.is(TypeKind::map)) return unfit(writer, type);
    ReadStep step{.op = Op::map, .node = &writer, .key_type = type.key()};
    step.children.push_back(scalar(key, key, type.key()));
    step.children.push_back(compile(*writer.item, *reader.item, type.element()));
    return step;
  }

  ReadStep scalar(const Node& writer, const Node& reader, const Type& type) {
    // The writer knows its own unit and scale best.
    const Node& meaning = writer.logical != Logical::none ? writer : reader;
    const Logical logical = logical_for(meaning, type);
    ReadStep step{.op = scalar_op(writer, reader, logical, type), .node = &writer, .meaning = &meaning};
    if (writer.is(Kind::enumeration) && &writer != &reader) step.symbols = resolve_symbols(writer, reader);

    const Type resolved = scalar_type(reader, logical);
    const std::optional<Coercion> coercion = Coercion::between(resolved, type);
    if (!coercion) return unfit(writer, type);
    if (resolved.is(TypeKind::double_precision)) {
      step = coerced(std::move(step), *Coercion::between(scalar_type(writer, Logical::none), resolved));
    }
    return coerced(std::move(step), *coercion);
  }

  std::vector<Value> resolve_symbols(const Node& writer, const Node& reader) {
    spend(writer.symbols.size() / cheap_parts);
    std::vector<Value> symbols;
    symbols.reserve(writer.symbols.size());
    for (const std::string& symbol : writer.symbols) {
      std::optional<std::size_t> position = reader.position_of(symbol);
      if (!position) position = reader.default_symbol;
      symbols.push_back(position ? Value::of_text(reader.symbols[*position]) : Value());
    }
    return symbols;
  }

  [[nodiscard]] bool is_skipped(const Type& type, std::size_t field) const {
    return &type == root_ && field < skipped_.size() && skipped_[field];
  }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > max_expansion) {
      throw UsageError("reading the record's schema into these columns takes more steps than the limit of " +
                       with_commas(max_expansion));
    }
  }

  /// So many things that are only looked at cost as much as one step.
  static constexpr std::size_t cheap_parts = 16;

  const Type* root_;
  const std::vector<bool>& skipped_;
  std::map<std::pair<const Field*, const Node*>, std::optional<Matches>> branch_fields_;
  std::deque<Type> entry_types_;  // kept, so that no address in branch_fields_ is used again
  std::size_t steps_ = 0;
};

}  // namespace

ReadStep compile_reading(const Node& writer, const Node& reader, const Type& type,
                         const std::vector<bool>& skipped) {
  try {
    return Compiler(type, skipped).compile(writer, reader, type);
  } catch (const UsageError& error) {
    // The writer's schema comes with the data, so it must not end the run.
    return mismatch(error.what());
  }
}

}  // namespace weir::formats::avro
