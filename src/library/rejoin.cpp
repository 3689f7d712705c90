#include "library/rejoin.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <ranges>
#include <utility>

#include "operators/custom.hpp"

namespace weir::library {
namespace {

using operators::Operator;

/// Each has only operations of the library's own.
using Ways = std::array<plan::Chain, 2>;

class BothWays final : public Operator {
 public:
  BothWays(const Ways& ways, Operator& next) : firsts_{&next, &next} {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      for (const auto& operation : std::views::reverse(ways[way]))
        firsts_[way] =
            owned_.emplace_back(std::get<plan::Custom>(*operation).maker->make(*firsts_[way])).get();
    }
  }

  Verdict push(const Row& row, operators::Context& context) override {
    if (Verdict fault = firsts_.front()->push(row, context)) return fault;
    return firsts_.back()->push(row, context);
  }

 private:
  std::array<Operator*, 2> firsts_;
  std::vector<std::unique_ptr<Operator>> owned_;
};

class BothWaysMaker final : public operators::OperatorMaker {
 public:
  explicit BothWaysMaker(Ways ways) : ways_(std::move(ways)) {}
  [[nodiscard]] std::unique_ptr<Operator> make(Operator& next) const override {
    return std::make_unique<BothWays>(ways_, next);
  }

 private:
  Ways ways_;
};

/// What each has after the operations that they share.
Ways ways_of(const plan::Branch& first, const plan::Branch& second) {
  const auto [one, other] = std::ranges::mismatch(first.operations, second.operations);
  return {plan::Chain(one, first.operations.end()), plan::Chain(other, second.operations.end())};
}

}  // namespace

bool rejoin(std::vector<plan::Branch>& first, const std::vector<plan::Branch>& second) {
  const Ways ways = ways_of(first.front(), second.front());
  const auto part_alike = [&](const plan::Branch& one, const plan::Branch& other) {
    return one.source == other.source && one.node == other.node && ways_of(one, other) == ways;
  };
  if (!std::ranges::equal(first, second, part_alike)) return false;

  const auto both = std::make_shared<const plan::Operation>(
      plan::Custom{.maker = std::make_shared<BothWaysMaker>(ways),
                   .label = "go both ways, and merge",
                   .rekeys = std::ranges::any_of(ways, plan::rekeys)});
  for (plan::Branch& branch : first) {
    branch.operations.resize(branch.operations.size() - ways.front().size());
    branch.operations.push_back(both);
  }
  return true;
}

}  // namespace weir::library
