#include "formats/avro/write_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/avro/sql_types.hpp"
#include "formats/common/varint.hpp"

namespace weir::formats::avro {
namespace {

using Op = WriteStep::Op;

WriteStep constant(std::string bytes) { return {.text = std::move(bytes)}; }

WriteStep constant(std::size_t number) {
  Buffer bytes;
  varint::append(bytes, varint::to_zigzag(static_cast<std::int64_t>(number)));
  return constant(std::string(bytes.view()));
}

WriteStep as_branch(WriteStep step, std::size_t position) {
  step.branch = static_cast<std::uint32_t>(position);
  return step;
}

Op scalar_op(const Node& node, Logical logical) {
  if (logical == Logical::decimal) return Op::decimal;
  if (logical == Logical::uuid) return Op::uuid;
  if (logical != Logical::none) return Op::time;
  switch (node.kind) {
    case Kind::boolean: return Op::boolean;
    case Kind::int32:
    case Kind::int64: return Op::integer;
    case Kind::float32: return Op::float32;
    case Kind::float64: return Op::float64;
    case Kind::fixed: return Op::fixed;
    case Kind::enumeration: return Op::symbol;
    default: return Op::bytes;
  }
}

/// How far a branch is from a column's type. At `far`, the value would become another kind of thing.
constexpr std::size_t far = 4;
std::size_t distance(const Type& type, const Node& branch) {
  if (branch.is(Kind::record)) {
    return branch.fields.size() - std::min(branch.fields.size(), type.fields().size());
  }
  if (type.is_nested()) return branch.is(Kind::map) ? 0 : 1;
  const Type own = scalar_type(branch, branch.logical);
  if (own.kind() == type.kind()) return branch.is(Kind::float32) ? 1 : 0;
  if (own.is_numeric() && type.is_numeric()) return own.is(TypeKind::double_precision) ? 3 : 2;
  return own.is(TypeKind::string) ? far + 1 : far;
}

class Compiler {
 public:
  WriteStep compile(const Type& type, const Node& node, const std::string& path) {
    spend(1);
    switch (node.kind) {
      case Kind::null: unfit(type, node, path);
      case Kind::record: return record(type, node, path);
      case Kind::array: return array(type, node, path);
      case Kind::map: return map(type, node, path);
      case Kind::choice: return choice(type, node, path);
      default: return scalar(type, node, path);
    }
  }

 private:
  [[noreturn]] static void unfit(const Type& type, const Node& node, const std::string& path) {
    refuse_column(type, path, "Avro " + node.describe());
  }

  static WriteStep scalar(const Type& type, const Node& node, const std::string& path) {
    Logical logical = logical_for(node, type);
    if (type.is(TypeKind::string) && node.logical != Logical::none) {
      // Digits in text would be taken for milliseconds.
      if (node.units_per_milli != 1) unfit(type, node, path);
      logical = node.logical;
    }
    const std::optional<Coercion> coercion = Coercion::between(type, scalar_type(node, logical));
    if (!coercion) unfit(type, node, path);
    return {.op = scalar_op(node, logical), .node = &node, .coercion = *coercion};
  }

  WriteStep array(const Type& type, const Node& node, const std::string& path) {
    WriteStep step{.op = type.is(TypeKind::map) ? Op::entries : Op::array};
    if (type.is(TypeKind::array)) {
      step.children.push_back(compile(type.element(), *node.item, path));
    } else if (type.is(TypeKind::map) && node.holds_entries()) {
      step.children.push_back(record(entry_type(type), *node.item, path));
    } else {
      unfit(type, node, path);
    }
    return step;
  }

  WriteStep map(const Type& type, const Node& node, const std::string& path) {
    static const Node key{.kind = Kind::string};
    if (!type.is(TypeKind::map)) unfit(type, node, path);
    WriteStep step{.op = Op::map};
    step.children.push_back(scalar(type.key(), key, path));
    step.children.push_back(compile(type.element(), *node.item, path));
    return step;
  }

  /// For each field or branch of the node, the field of the STRUCT that it is written from.
  static Matches sources_of(const Type& type, const Node& node, const std::string& path) {
    return find_sources(type, match_members(type, node), member_names(node), path, "Avro " + node.describe());
  }

  WriteStep from_field(const Type& type, std::size_t slot, const Node& node, const std::string& path) {
    const Field& field = type.fields()[slot];
    WriteStep step = compile(field.type, node, child_path(path, field.name));
    step.slot = static_cast<std::uint32_t>(slot);
    return step;
  }

  WriteStep record(const Type& type, const Node& node, const std::string& path) {
    if (!type.is(TypeKind::structure)) unfit(type, node, path);
    spend(node.fields.size());
    const Matches sources = sources_of(type, node, path);
    WriteStep step{.op = Op::record};
    open_.push_back(&node);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Member& field = node.fields[i];
      step.children.push_back(sources[i] ? from_field(type, *sources[i], *field.type, path)
                                         : without_column(field, node));
      WriteStep& child = step.children.back();
      child.name = field.name;
      if (sources[i] && field.default_bytes && !child.null_branch && child.op != Op::constant) {
        spend(field.default_bytes->size() / sizeof(WriteStep));
        child.instead_of_null = *field.default_bytes;
      }
    }
    open_.pop_back();
    return step;
  }

  WriteStep without_column(const Member& field, const Node& owner) {
    const Node& node = *field.type;
    if (field.default_bytes) {
      spend(field.default_bytes->size() / sizeof(WriteStep));
      return constant(*field.default_bytes);
    }
    if (const std::optional<std::size_t> null = node.null_branch()) return constant(*null);
    if (node.is(Kind::null)) return {};
    if (inference_.type_of(node, open_)) {
      throw Unfit(
          fmt::format("field {} of the schema's Avro {} has no column and no default", quote(field.name),
                      owner.describe()),
          field.has_wrong_default ? "the default that the schema gives is not of the field's type" : "");
    }
    // The field has no SQL type, so no column is inferred for it.
    return node.item != nullptr ? constant(std::size_t{0}) : WriteStep{.op = Op::impossible};
  }

  WriteStep choice(const Type& type, const Node& node, const std::string& path) {
    WriteStep step;
    if (node.is_optional()) {
      const std::size_t other = 1 - *node.null_branch();
      step = as_branch(compile(type, *node.branches[other], path), other);
    } else {
      step =
          has_field_for_each_branch(type, node) ? one_field(type, node, path) : first_fit(type, node, path);
    }
    if (const std::optional<std::size_t> null = node.null_branch())
      step.null_branch = static_cast<std::uint32_t>(*null);
    return step;
  }

  WriteStep one_field(const Type& type, const Node& node, const std::string& path) {
    const Matches sources = sources_of(type, node, path);
    WriteStep step{.op = Op::one_field};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (!sources[i]) continue;
      const Node& branch = *node.branches[i];
      step.children.push_back(as_branch(from_field(type, *sources[i], branch, path), i));
      step.children.back().name = branch.name.empty() ? name_of(branch.kind) : short_name(branch.name);
    }
    return step;
  }

  WriteStep first_fit(const Type& type, const Node& node, const std::string& path) {
    std::multimap<std::size_t, std::size_t> by_distance;
    for (std::size_t i = 0; i < node.branches.size(); ++i)
      by_distance.emplace(distance(type, *node.branches[i]), i);

    WriteStep step{.op = Op::first_fit};
    std::string reason;
    const std::size_t depth = open_.size();
    for (const auto& [how_far, position] : by_distance) {
      // Only a simple value has a second chance, and not as another kind of thing.
      if (!step.children.empty() &&
          (type.is_nested() || (how_far >= far && distance(type, *step.children.front().node) < far)))
        break;
      try {
        step.children.push_back(as_branch(compile(type, *node.branches[position], path), position));
      } catch (const Unfit& error) {
        open_.resize(depth);
        if (reason.empty() && !node.branches[position]->is(Kind::null)) reason = error.what();
      }
    }
    if (step.children.empty())
      throw Unfit("no branch of the schema's union fits" + (reason.empty() ? "" : ": " + reason));
    return step;
  }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > max_expansion) {
      throw UsageError("writing these columns in the Avro schema takes more steps than the limit of " +
                       with_commas(max_expansion));
    }
  }

  TypeInference inference_;
  std::vector<const Node*> open_;
  std::size_t steps_ = 0;
};

}  // namespace

WriteStep compile_writing(const Type& type, const Node& node, const Node* branch) {
  if (branch == nullptr) return Compiler().compile(type, node, "");
  return as_branch(Compiler().compile(type, *branch, ""),
                   std::ranges::find(node.branches, branch) - node.branches.begin());
}

}  // namespace weir::formats::avro
