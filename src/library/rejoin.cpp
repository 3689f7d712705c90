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

void rejoin(plan::Chain& first, const plan::Chain& second) {
  const auto [one, other] = std::ranges::mismatch(first, second);
  const Ways ways = {plan::Chain(one, first.end()), plan::Chain(other, second.end())};
  first.erase(one, first.end());
  first.push_back(std::make_shared<const plan::Operation>(
      plan::Custom{.maker = std::make_shared<BothWaysMaker>(ways),
                   .label = "go both ways, and merge",
                   .rekeys = std::ranges::any_of(ways, plan::rekeys)}));
}

}  // namespace

void merge_branches(std::vector<plan::Branch>& branches, const std::vector<plan::Branch>& more) {
  for (const plan::Branch& added : more) {
    const auto twin = std::ranges::find_if(branches, [&](const plan::Branch& branch) {
      return branch.source == added.source && branch.node == added.node;
    });
    if (twin == branches.end()) {
      branches.push_back(added);
    } else {
      rejoin(twin->operations, added.operations);
    }
  }
}

}  // namespace weir::library
