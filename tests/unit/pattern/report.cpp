#include <fmt/format.h>

#include <utility>

#include "pattern/trial.hpp"

namespace weir::pattern_test {
namespace {

/// Takes away one piece after another, for as long as the case still differs.
class Shrinker {
 public:
  explicit Shrinker(Case& test) : test_(test) {}

  void shrink() {
    for (int round = 0; round < 2; ++round) {
      thin_out(test_.events, 1);
      thin_out(test_.measures, 1);
      thin_out(test_.definitions, 0);
      simplify(test_.pattern);
      for (Definition& definition : test_.definitions) simplify(definition.condition);
    }
  }

 private:
  template <class Piece>
  bool replace(Piece& piece, Piece smaller) {
    if (tries_left_-- <= 0) return false;
    std::swap(piece, smaller);
    if (try_case(test_).outcome == Findings::Outcome::differed) return true;
    std::swap(piece, smaller);
    return false;
  }

  template <class Item>
  void thin_out(std::vector<Item>& items, std::ptrdiff_t least) {
    for (std::ptrdiff_t width = (std::ssize(items) + 1) / 2; width > 0; width /= 2) {
      for (std::ptrdiff_t at = 0; at + width <= std::ssize(items) && width + least <= std::ssize(items);) {
        std::vector<Item> fewer = items;
        fewer.erase(fewer.begin() + at, fewer.begin() + at + width);
        if (!replace(items, std::move(fewer))) at += width;
      }
    }
  }

  template <class Tree>
  void simplify(Tree& tree) {
    for (std::size_t i = 0; i < tree.parts.size();) i = replace(tree, tree.parts[i]) ? 0 : i + 1;
    if constexpr (std::is_same_v<Tree, Pattern>) thin_out(tree.parts, 1);
    for (Tree& part : tree.parts) simplify(part);
  }

  Case& test_;
  int tries_left_ = 300;
};

}  // namespace

std::string report(Case test) {
  Shrinker(test).shrink();
  std::string text = fmt::format("WEIR_PATTERN_SEED={}, shrunk:\n{}\n", test.seed, select_sql(test));
  for (const Event& event : test.events) {
    text += fmt::format("  {} @{} #{} x={} y={}\n", event.key, event.time, event.id, json_of(event.x),
                        json_of(event.y));
  }
  return text + try_case(test).difference;
}

}  // namespace weir::pattern_test
