// Adds up each shop's orders. Exceptions cross the library's edge in both directions.

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <weir/weir.hpp>

namespace {

struct Order {
  std::string shop;
  std::int64_t cents = 0;
};
WEIR_FIELDS(Order, shop, cents)

bool refuses_an_application_with_no_sink() {
  weir::App app("empty");
  (void)app.stream<Order>("orders");
  try {
    app.run();
  } catch (const weir::Error&) {
    return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (refuses_an_application_with_no_sink()) std::puts("refused");

  weir::App app("totals");
  app.stream<Order>("orders")
      .filter([](const Order& order) {
        if (order.cents < 0) throw std::invalid_argument("a refund is no order");
        return order.cents > 0;
      })
      .group_by([](const Order& order) { return order.shop; })
      .aggregate(std::int64_t{0}, [](std::int64_t sum, const Order& order) { return sum + order.cents; })
      .to("totals");
  return app.main(argc, argv);
}
