#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "json/shape.hpp"
#include "json/value.hpp"

namespace weir::json {

/// Parses a text that differs from an earlier one only in its scalars, as most records of a topic do.
///
/// A skeleton is what lies between the scalars of a valid text: names, brackets, commas and white space. With
/// any other valid scalars it is valid too, and has the same nodes but for theirs. So those bytes need only
/// be compared, and the scalars checked. Skeletons that begin alike share a path in a tree.
class Skeletons {
 public:
  /// Larger texts are left to the general parser.
  static constexpr std::size_t largest_text_bytes = 16 * limits::kib;
  /// Once what has been learnt takes this much, no more is.
  static constexpr std::size_t memory_bytes = 128 * limits::kib;

  /// Null if the text has no known skeleton, or a scalar is not valid. The nodes last until the next call.
  const Node* match(std::string_view text);
  /// After a match() that failed on a text that is valid. `tokens` are as for Tape::build().
  void learn(std::string_view text, std::span<const std::uint32_t> tokens, Value root);

 private:
  class Text;

  /// The nodes of a whole skeleton.
  struct Frame {
    std::vector<Node> nodes;
    std::vector<std::uint32_t> scalars;  // their places among the nodes
    std::string names;
  };
  /// The bytes before a scalar, or after the last.
  struct Bone {
    std::string bytes;  // with a block's worth of padding
    std::size_t size = 0;
    unsigned last_block = 0;  // the bits of it that count
    Bone* next = nullptr;     // after the scalar
    Bone* other = nullptr;    // to try in its place
    Frame* frame = nullptr;   // if the text ends with it
  };

  /// `choices` begins a list. Null if that is too long for another.
  Bone* find_or_add(Bone*& choices, std::string_view bytes, bool is_last);
  Frame& add_frame(Value root);
  const Shape& shape_like(Value object);
  void review();

  Bone* first_ = nullptr;
  std::forward_list<Bone> bones_;
  std::forward_list<Frame> frames_;
  std::map<std::string, Shape> shapes_;
  std::size_t bytes_ = 0;

  // For the text in hand.
  std::string padded_;
  std::string unescaped_;
  std::vector<Node> scalars_;

  /// So many texts are still to be passed over. A parser that reads only a few has no use for learning.
  std::size_t resting_ = 4;
  bool may_learn_ = false;
  std::size_t tried_ = 0;
  std::size_t missed_ = 0;
};

}  // namespace weir::json
