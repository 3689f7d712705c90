#include "pattern/register.hpp"

#include "types/packed.hpp"

// The bytes are a count, which stops at `skip` + 1 unless all must be counted, and then the marks that are
// kept.
namespace weir::pattern {
namespace {

constexpr std::int64_t label_codes = limits::pattern_variables + 1;

std::int64_t code_of(Mark mark, bool keeps_label) {
  if (!keeps_label) return mark.row;
  return (mark.row * label_codes) + (mark.label.is_mapped() ? mark.label.variable + 1 : 0);
}

Mark mark_of(std::int64_t code, bool keeps_label) {
  if (!keeps_label) return {.row = code};
  Mark mark{.row = code / label_codes};
  if (code % label_codes > 0)
    mark.label = {.role = Label::Role::shown, .variable = static_cast<Variable>((code % label_codes) - 1)};
  return mark;
}

}  // namespace

void Register::add(std::string_view bytes, Mark mark, Buffer& out) const {
  packed::Reader reader(bytes);
  const std::int64_t seen = bytes.empty() ? 0 : reader.integer();
  const bool is_full = seen > skip && (kind != Term::Kind::count || skip > 0);
  if (is_full && kind != Term::Kind::last) {
    out += bytes;
    return;
  }
  packed::put_integer(out, is_full ? seen : seen + 1);
  if (is_full) reader.integer();
  out += reader.rest();
  if (kind == Term::Kind::last || (kind == Term::Kind::first && seen == skip))
    packed::put_integer(out, code_of(mark, keeps_labels));
}

std::optional<Mark> Register::find(std::string_view bytes) const {
  packed::Reader reader(bytes);
  if (bytes.empty() || reader.integer() <= skip) return std::nullopt;
  return mark_of(reader.integer(), keeps_labels);
}

std::int64_t Register::count(std::string_view bytes) {
  return bytes.empty() ? 0 : packed::Reader(bytes).integer();
}

}  // namespace weir::pattern
