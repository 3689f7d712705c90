#include "formats/delimited/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace weir::formats::delimited {
namespace {

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::string_view without_doubled_quotes(std::string_view text, Arena& arena) {
  const std::span<char> room = arena.bytes(text.size());
  std::size_t size = 0;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2U : 1U) room[size++] = text[i];
  return {room.data(), size};
}

/// The rules of Commons CSV 1.4, which quote more than a reader needs: a first field of -1, for one.
bool needs_quotes(std::string_view text, char delimiter, bool is_first) {
  if (text.empty()) return is_first;
  const char first = text.front();
  if (is_first && !is_digit(first) && to_upper(first) == to_lower(first)) return true;
  if (static_cast<unsigned char>(first) <= '#' || static_cast<unsigned char>(text.back()) <= ' ') return true;
  return std::ranges::any_of(text, [&](char c) { return c == delimiter || c == '"' || is_line_end(c); });
}

}  // namespace

FieldSplitter::FieldSplitter(char delimiter, std::size_t max_kept)
    : delimiter_(delimiter), fields_(max_kept) {
  for (const char c : {delimiter, '\n', '\r'}) ends_field_[static_cast<unsigned char>(c)] = true;
}

Verdict FieldSplitter::split(std::string_view row, Arena& arena) {
  while (!row.empty() && is_line_end(row.back())) row.remove_suffix(1);
  while (!row.empty() && is_line_end(row.front())) row.remove_prefix(1);
  count_ = 0;
  if (row.empty()) return Fault{.message = "the record is empty, so it has no fields"};

  for (std::size_t at = 0;; ++at) {
    const std::size_t start = at;
    std::string_view field;
    if (at == row.size() || row[at] != '"') {
      while (at < row.size() && !ends_field_[static_cast<unsigned char>(row[at])]) ++at;
      field = {row.data() + start, at - start};
    } else if (!take_quoted(row, at, field, arena)) {
      return Fault{.message = fmt::format("the quote that opens field {} is never closed", count_ + 1)};
    }
    if (count_ < fields_.size()) fields_[count_] = field;
    ++count_;
    if (at == row.size()) return std::nullopt;
    if (row[at] == delimiter_) continue;
    if (is_line_end(row[at])) {
      return Fault{.message = fmt::format("field {} has a line break outside quotes", count_)};
    }
    return Fault{
        .message = fmt::format(
            "field {} goes on after its closing quote; a quote inside quotes is written twice", count_)};
  }
}

bool FieldSplitter::take_quoted(std::string_view row, std::size_t& at, std::string_view& field,
                                Arena& arena) const {
  const std::size_t start = at + 1;
  bool has_quotes = false;
  std::size_t end = row.find('"', start);
  while (end != std::string_view::npos && end + 1 < row.size() && row[end + 1] == '"') {
    has_quotes = true;
    end = row.find('"', end + 2);
  }
  if (end == std::string_view::npos) return false;
  field = row.substr(start, end - start);
  if (has_quotes && count_ < fields_.size()) field = without_doubled_quotes(field, arena);
  at = end + 1;
  while (at < row.size() && row[at] != delimiter_ && (row[at] == ' ' || row[at] == '\t')) ++at;
  return true;
}

void append_field(Buffer& out, std::string_view text, char delimiter, bool is_first) {
  if (!needs_quotes(text, delimiter, is_first)) {
    out += text;
    return;
  }
  char* at = out.room((2 * text.size()) + 2);
  *at++ = '"';
  for (const char c : text) {
    if (c == '"') *at++ = '"';
    *at++ = c;
  }
  *at++ = '"';
  out.end_at(at);
}

std::string_view trim_cell(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (text = trim(text); text.starts_with(no_break_space);) text = trim(text.substr(no_break_space.size()));
  while (text.ends_with(no_break_space)) text = trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

}  // namespace weir::formats::delimited
