#include "functions/text_tools.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "functions/budget.hpp"

namespace weir::functions {
namespace {

/// A buffer above this is given back, so that one huge record does not keep its memory.
constexpr std::size_t kept_bytes = limits::mib;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// How many bytes one U+FFFD stands for: all of a character that is cut short, else one.
std::size_t broken_size(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (lead < 0xE0 || lead > 0xF4 || bytes.size() < 2 || !is_continuation(bytes[1])) return 1;
  const auto second = static_cast<unsigned char>(bytes[1]);
  if ((lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second > 0x8F)) {
    return 1;
  }
  return bytes.size() > 2 && is_continuation(bytes[2]) ? 3 : 2;
}

std::vector<Value>& scratch_items() {
  thread_local std::vector<Value> items;
  if (items.capacity() * sizeof(Value) > kept_bytes) items = std::vector<Value>();
  items.clear();
  return items;
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return bits < 0x80;
}

std::size_t offset_after(std::string_view text, std::size_t count) {
  if (count >= text.size()) return text.size();
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_continuation(text[at]) && count-- == 0) return at;
  }
  return text.size();
}

std::size_t find_bytes(std::string_view text, std::string_view wanted, std::size_t from) {
  if (wanted.size() <= 1 || from >= text.size()) return text.find(wanted, from);
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  if (found == nullptr) return std::string_view::npos;
  return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

int hex_value(char digit) {
  if (is_digit(digit)) return digit - '0';
  const char letter = to_lower(digit);
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

int hex_value(std::string_view digits) {
  if (digits.empty() || digits.size() > 7) return -1;
  int value = 0;
  for (const char digit : digits) {
    if (hex_value(digit) < 0) return -1;
    value = (value * 16) + hex_value(digit);
  }
  return value;
}

void append_as_utf8(std::string& out, std::string_view bytes) {
  while (true) {
    const std::size_t valid = utf8::valid_prefix(bytes);
    out += bytes.substr(0, valid);
    bytes.remove_prefix(valid);
    if (bytes.empty()) return;
    utf8::append(out, utf8::replacement_character);
    bytes.remove_prefix(broken_size(bytes));
  }
}

std::string& scratch_text() {
  thread_local std::string text;
  text.clear();
  if (text.capacity() > kept_bytes) text.shrink_to_fit();
  return text;
}

Value fail_too_long(Frame& frame) {
  return frame.fail("the result is longer than the limit of " + describe_bytes(limits::record_bytes));
}

Value keep_text(std::string_view text, Frame& frame) {
  return is_too_long(text) ? fail_too_long(frame) : Value::of_text(frame.arena.copy(text));
}

Gatherer::Gatherer(Frame& frame) : frame_(frame), items_(scratch_items()) {}

bool Gatherer::add(Value item) {
  if (items_.size() == limits::record_values) {
    frame_.fail("the result has more than the limit of " + count_of(limits::record_values, "element"));
    return false;
  }
  items_.push_back(item);
  return true;
}

void Gatherer::drop_empty_tail() {
  while (!items_.empty() && items_.back().as_text().empty()) items_.pop_back();
}

Value Gatherer::array() const {
  if (frame_.failure) return {};
  const std::optional<std::span<Value>> items = new_items(items_.size(), frame_);
  if (!items) return {};
  std::ranges::copy(items_, items->begin());
  return Value::of_items(*items);
}

Value Gatherer::map() {
  if (frame_.failure) return {};
  const auto key = [&](std::size_t entry) { return items_[2 * entry].as_text(); };
  const std::span<std::size_t> order = frame_.arena.array<std::size_t>(items_.size() / 2);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t entry) { return std::pair(key(entry), entry); });
  for (std::size_t first = 0, next = 1; next < order.size(); ++next) {
    if (key(order[next]) != key(order[first])) {
      first = next;
      continue;
    }
    items_[(2 * order[first]) + 1] = items_[(2 * order[next]) + 1];
    items_[2 * order[next]] = Value();
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < items_.size(); at += 2) {
    if (items_[at].is_null()) continue;
    items_[kept++] = items_[at];
    items_[kept++] = items_[at + 1];
  }
  items_.resize(kept);
  return array();
}

}  // namespace weir::functions
