#include "json/skeletons.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "json/block.hpp"
#include "json/tokens.hpp"

namespace weir::json {
namespace {

/// Each takes about a hundred bytes, so one skeleton cannot much more than double the memory.
constexpr std::size_t most_nodes = 1024;
/// Bones that may stand in one place. They are tried one after another.
constexpr std::size_t most_choices = 16;
/// If over half of so many texts match nothing, as where the names are data, all is forgotten and the next
/// `rest_texts` are not tried.
constexpr std::size_t review_texts = 1024;
constexpr std::size_t rest_texts = 64 * review_texts;

bool is_punctuation(char c) { return std::string_view("{}[]:,").contains(c); }
bool is_container(const Node& node) { return Value(&node).is(Kind::object) || Value(&node).is(Kind::array); }
bool is_exponent(char c) { return c == 'e' || c == 'E'; }

}  // namespace

/// The text in hand. It reads a copy that ends in a block of zeros, which no bone or scalar holds, so
/// nothing need look out for the end. Nodes point to the text itself.
class Skeletons::Text {
 public:
  Text(std::string_view text, const char* padded, char* unescaped)
      : text_(text), padded_(padded), unescaped_(unescaped) {}

  /// Moves `at` over the bone, and over the scalar behind it unless it is a last one. If not, it stays.
  [[gnu::always_inline]] bool take(const Bone& bone, std::size_t& at, Node& scalar) const {
    if (!is_at(bone, at)) return false;
    const std::size_t start = at + bone.size;
    if (bone.frame != nullptr) return start == text_.size();
    const std::size_t end = padded_[start] == '"' ? string(start + 1, scalar) : bare_scalar(start, scalar);
    if (end == invalid) return false;
    at = end;
    return true;
  }

 private:
  /// What the readers of scalars give in place of its end.
  static constexpr std::size_t invalid = 0;

  [[nodiscard]] std::string_view part(std::size_t start, std::size_t end) const {
    return {text_.begin() + start, text_.begin() + end};
  }

  [[nodiscard]] bool is_at(const Bone& bone, std::size_t at) const {
    const auto same = [&](std::size_t from) {
      return Block(padded_ + at + from).same_as(Block(bone.bytes.data() + from));
    };
    if (bone.size <= Block::size) return (same(0) & bone.last_block) == bone.last_block;
    std::size_t from = 0;
    for (; from + Block::size < bone.size; from += Block::size) {
      if (same(from) != Block::all) return false;
    }
    return (same(from) & bone.last_block) == bone.last_block;
  }

  [[gnu::always_inline]] std::size_t string(std::size_t start, Node& node) const {
    std::size_t end = start;
    unsigned stops = 0;
    while ((stops = Block(padded_ + end).not_plain()) == 0) end += Block::size;
    end += std::countr_zero(stops);
    if (padded_[end] != '"') [[unlikely]]
      return rest_of_string(start, end, node);
    node = make_node(Kind::string, part(start, end));
    return end + 1;
  }

  /// It is plain up to `end`.
  [[gnu::noinline]] std::size_t rest_of_string(std::size_t start, std::size_t end, Node& node) const {
    bool has_escapes = false;
    unsigned beyond_ascii = 0;  // it may also tell of bytes behind the string
    while (true) {
      const Block block(padded_ + end);
      beyond_ascii |= block.beyond_ascii();
      if (block.needing_escapes() == 0) {
        end += Block::size;
        continue;
      }
      end += std::countr_zero(block.needing_escapes());
      if (padded_[end] == '"') break;
      if (padded_[end] != '\\' || end + 1 == text_.size()) return invalid;
      has_escapes = true;
      end += 2;
    }
    std::string_view contents = part(start, end);
    if (beyond_ascii != 0 && !utf8::is_valid(contents)) return invalid;
    if (has_escapes) {
      // At its own offset there is room for it, even if an earlier try has got this far.
      char* const room = unescaped_ + start;
      std::string_view rest = contents;
      contents = {room, unescape(rest, room)};
      if (!rest.empty()) return invalid;
    }
    node = make_node(Kind::string, contents);
    return end + 1;
  }

  /// What follows it is for the next bone to judge.
  [[gnu::always_inline]] std::size_t bare_scalar(std::size_t start, Node& node) const {
    const unsigned digits = Block(padded_ + start).digits();
    const auto whole = static_cast<std::size_t>(std::countr_one(digits));
    if (whole == 0 || (whole > 1 && padded_[start] == '0')) return other_scalar(start, node);
    const bool has_point = padded_[start + whole] == '.';
    const std::size_t fraction = has_point ? std::countr_one(digits >> (whole + 1)) : 0;
    const std::size_t size = has_point ? whole + 1 + fraction : whole;
    const std::size_t end = start + size;
    if (size >= Block::size || (has_point && fraction == 0) || is_exponent(padded_[end])) [[unlikely]]
      return other_scalar(start, node);
    const bool is_short = !has_point && size <= ShortNumber::max_size && end >= ShortNumber::max_size;
    node = make_node(Kind::number, part(start, end), !has_point, is_short);
    return end;
  }

  [[gnu::noinline]] std::size_t other_scalar(std::size_t start, Node& node) const {
    const std::string_view rest = part(start, text_.size());
    for (const std::string_view word : {"null", "true", "false"}) {
      if (!rest.starts_with(word)) continue;
      node = make_node(word == "null" ? Kind::null : Kind::boolean, rest.substr(0, word.size()));
      return start + word.size();
    }
    const std::string_view token(rest.begin(), std::ranges::find_if_not(rest, [](char c) {
                                   return is_digit(c) || c == '.' || c == '-' || c == '+' || is_exponent(c);
                                 }));
    const NumberForm form = classify_number(token);
    if (form == NumberForm::invalid) return invalid;
    node = make_node(Kind::number, token, form == NumberForm::integer);
    return start + token.size();
  }

  std::string_view text_;
  const char* padded_;
  char* unescaped_;
};

const Node* Skeletons::match(std::string_view text) {
  may_learn_ = false;
  if (tried_ == review_texts) [[unlikely]]
    review();
  if (resting_ > 0) {
    --resting_;
    return nullptr;
  }
  if (text.empty() || text.size() > largest_text_bytes) return nullptr;
  ++tried_;
  if (const std::size_t needed = text.size() + Block::size; padded_.size() < needed) {
    padded_.resize(needed);
    unescaped_.resize(needed);
  }
  std::memcpy(padded_.data(), text.begin(), text.size());
  std::memset(padded_.data() + text.size(), 0, Block::size);

  std::size_t at = 0;
  const Text reader(text, padded_.data(), unescaped_.data());
  Node* scalar = scalars_.data();
  for (const Bone* bone = first_; bone != nullptr;) {
    if (!reader.take(*bone, at, *scalar)) {
      bone = bone->other;
    } else if (bone->frame == nullptr) {
      bone = bone->next;
      ++scalar;
    } else {
      Node* const nodes = bone->frame->nodes.data();
      scalar = scalars_.data();
      for (const std::uint32_t place : bone->frame->scalars) nodes[place] = *scalar++;
      return nodes;
    }
  }
  ++missed_;
  may_learn_ = bytes_ < memory_bytes;
  return nullptr;
}

void Skeletons::review() {
  if (missed_ > review_texts / 2) {
    *this = Skeletons();
    resting_ = rest_texts;
  }
  tried_ = missed_ = 0;
}

void Skeletons::learn(std::string_view text, std::span<const std::uint32_t> tokens, Value root) {
  if (!may_learn_ || !is_container(*root.node()) || root.node()->extent > most_nodes) return;
  scalars_.resize(std::max<std::size_t>(scalars_.size(), root.node()->extent));
  Bone** choices = &first_;
  std::size_t start = 0;
  // The last token is a bracket, so each scalar has one behind it.
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (is_punctuation(text[tokens[i]]) || text[tokens[i + 1]] == ':') continue;
    Bone* bone = find_or_add(*choices, text.substr(start, tokens[i] - start), /*is_last=*/false);
    if (bone == nullptr) return;
    choices = &bone->next;
    start = tokens[i + 1];
    while (is_space(text[start - 1])) --start;
  }
  Bone* last = find_or_add(*choices, text.substr(start), /*is_last=*/true);
  if (last != nullptr && last->frame == nullptr) last->frame = &add_frame(root);
}

Skeletons::Bone* Skeletons::find_or_add(Bone*& choices, std::string_view bytes, bool is_last) {
  Bone** place = &choices;
  for (std::size_t count = 1; *place != nullptr; place = &(*place)->other, ++count) {
    const Bone& known = **place;
    if (std::string_view(known.bytes).substr(0, known.size) == bytes && (known.frame != nullptr) == is_last)
      return *place;
    if (count == most_choices) return nullptr;
  }
  const std::size_t in_last_block = ((bytes.size() - 1) % Block::size) + 1;
  *place = &bones_.emplace_front(Bone{.bytes = std::string(bytes).append(Block::size, '\0'),
                                      .size = bytes.size(),
                                      .last_block = Block::all >> (Block::size - in_last_block)});
  bytes_ += sizeof(Bone) + (*place)->bytes.capacity();
  return *place;
}

Skeletons::Frame& Skeletons::add_frame(Value root) {
  Frame& frame = frames_.emplace_front();
  frame.nodes.assign(root.node(), root.node() + root.node()->extent);
  std::vector<bool> is_name(frame.nodes.size());
  for (std::uint32_t place = 0; place < frame.nodes.size(); ++place) {
    Node& node = frame.nodes[place];
    if (Value(&node).is(Kind::object)) {
      node.text = reinterpret_cast<const char*>(&shape_like(Value(&node)));
      for (const Member member : Value(&node).members())
        is_name[member.key().node() - frame.nodes.data()] = true;
    } else if (is_name[place]) {
      frame.names += Value(&node).text();
    } else if (!is_container(node)) {
      frame.scalars.push_back(place);
    }
  }
  const char* name = frame.names.data();
  for (std::size_t place = 0; place < frame.nodes.size(); ++place) {
    if (is_name[place]) frame.nodes[place].text = std::exchange(name, name + frame.nodes[place].size);
  }
  bytes_ +=
      sizeof(Frame) + frame.names.capacity() + (frame.nodes.size() * (sizeof(Node) + sizeof(std::uint32_t)));
  return frame;
}

const Shape& Skeletons::shape_like(Value object) {
  static std::atomic<Shape> latest = unknown_shape;
  std::string signature;
  for (const Member member : object.members()) {
    signature.append(std::to_string(member.key().node() - object.node())).append(" ");
    signature.append(std::to_string(member.name.size())).append(" ").append(member.name);
  }
  const auto [known, is_new] = shapes_.try_emplace(std::move(signature));
  if (is_new) {
    known->second = ++latest;
    bytes_ += (2 * sizeof(*known)) + known->first.capacity();
  }
  return known->second;
}

}  // namespace weir::json
