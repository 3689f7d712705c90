// The split workload by hand: a row for each of an order's totals.

#include "row.hpp"

int main(int argc, char** argv) {
  using baseline::Digits;
  simdjson::dom::parser parser;
  baseline::Quoted quoted_type;
  baseline::Quoted quoted_customer;
  return baseline::run(argc, argv, [&](std::string_view line, baseline::Output& results) -> const char* {
    simdjson::dom::object order;
    simdjson::dom::array totals;
    std::int64_t id = 0;
    auto error = parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(order);
    if (!error) error = order["order_id"].get(id);
    if (!error) error = order["total"].get(totals);
    if (error) return simdjson::error_message(error);

    for (const simdjson::dom::element total : totals) {
      std::string_view type;
      std::string_view customer;
      std::int64_t amount = 0;
      error = total["totaltype"].get(type);
      if (!error) error = total["totalamount"].get(amount);
      if (!error) error = total["id"].get(customer);
      if (error) return simdjson::error_message(error);
      results.write_line(R"({"order_id":)", Digits()(id), R"(,"total_type":)", quoted_type(type),
                         R"(,"total_amount":)", Digits()(amount), R"(,"customer_id":)",
                         quoted_customer(customer), "}");
    }
    return nullptr;
  });
}
