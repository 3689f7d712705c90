// The program that test_library_faults.py kills. It does most jobs of workload.py's script with the builder,
// and holds each order back with a timer.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

constexpr weir::Duration window = 5s;
constexpr weir::Duration distance = 8s;
constexpr weir::Duration lateness = 32s;
constexpr weir::Duration grace = 8s;
constexpr weir::Duration hold = 12s;

struct Order {
  std::int64_t id = 0;
  std::string region;
  std::int64_t amount = 0;
};
WEIR_FIELDS(Order, id, region, amount)

struct Payment {
  std::int64_t id = 0;
};
WEIR_FIELDS(Payment, id)

struct Account {
  std::string owner;
};
WEIR_FIELDS(Account, owner)

// Results have the names that SQL gives its columns.

struct Total {
  std::int64_t ID = 0;
  std::int64_t N = 0;
  std::int64_t TOTAL = 0;
};
WEIR_FIELDS(Total, ID, N, TOTAL)

struct Paid {
  std::int64_t ID = 0;
  std::optional<std::int64_t> PAYMENT;
};
WEIR_FIELDS(Paid, ID, PAYMENT)

struct Enriched {
  std::int64_t ID = 0;
  std::optional<std::string> OWNER;
};
WEIR_FIELDS(Enriched, ID, OWNER)

struct Dealing {
  std::int64_t ID = 0;
  bool is_order = false;
};
WEIR_FIELDS(Dealing, ID, is_order)

struct Held {
  std::int64_t id = 0;
  weir::Timestamp until;
};
WEIR_FIELDS(Held, id, until)

using Holder = weir::Processor<std::string, std::vector<Held>, Held>;

Total add(const Total& total, const Order& order) {
  return {order.id, total.N + 1, total.TOTAL + order.amount};
}

void keep_total(const std::string& region, const Order& order,
                weir::Processor<std::string, Total, Total>& processor) {
  const Total total = add(processor.get(region).value_or(Total()), order);
  processor.put(region, total);
  processor.emit(total);
}

void hold_back(const std::string& account, const Order& order, Holder& holder) {
  std::vector<Held> waiting = holder.get(account).value_or(std::vector<Held>());
  waiting.push_back({order.id, holder.metadata().timestamp + hold});
  holder.put(account, waiting);
  holder.set_timer(account, waiting.back().until);
}

// A timer that fired twice, or outlived its order, would throw or give a result too many.
void release(const std::string& account, weir::Timestamp /*time*/, Holder& holder) {
  std::vector<Held> waiting = holder.get(account).value();
  holder.emit(waiting.at(0));
  waiting.erase(waiting.begin());
  if (waiting.empty()) {
    holder.erase(account);
  } else {
    holder.put(account, waiting);
  }
}

}  // namespace

int main(int argc, char** argv) {
  weir::App app("stateful");
  const weir::SourceOptions options{.allowed_lateness = lateness, .dead_letters = "rejects"};
  const auto orders = app.stream<std::string, Order>("orders", options);
  const auto payments = app.stream<std::string, Payment>("payments", options);
  const auto accounts = app.table<std::string, Account>("accounts", {.with = {{"LOAD_FIRST", "true"}}});

  const auto by_region = orders.key_by([](const Order& order) { return order.region; });
  by_region.group_by_key()
      .windowed_by(weir::tumbling(window).grace(grace).final_results())
      .aggregate(Total(), add)
      .to("windows");
  by_region.process<Total, Total>("totals", keep_total).to("totals");
  orders.process<std::vector<Held>, Held>("held", hold_back, release).to("released");

  orders
      .left_join(payments, weir::within(distance).grace(grace),
                 [](const Order& order, std::optional<Payment> payment) {
                   return payment ? Paid{order.id, payment->id} : Paid{order.id, std::nullopt};
                 })
      .to("paid");
  orders
      .left_join(accounts,
                 [](const Order& order, const std::optional<Account>& account) {
                   return account ? Enriched{order.id, account->owner} : Enriched{order.id, std::nullopt};
                 })
      .to("enriched");

  const auto never_paid = weir::where<Dealing>([](Dealing it) {
                            return it.is_order;
                          }).not_followed_by([](Dealing it) {
                              return !it.is_order;
                            }).within(distance);
  orders.map_values([](const Order& order) { return Dealing{order.id, true}; })
      .merge(payments.map_values([](Payment payment) { return Dealing{payment.id, false}; }))
      .match(never_paid, [](const weir::Match<Dealing>& match) { return match.first(0); })
      .to("unpaid");
  return app.main(argc, argv);
}
