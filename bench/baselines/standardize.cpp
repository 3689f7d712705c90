// The standardize workload by hand: payments from the web, an app and a till, in one shape.
// Its CSV has no quotes, and this program knows that.

#include <algorithm>
#include <string>

#include "row.hpp"

namespace {

using baseline::Output;

class Payments {
 public:
  const char* from_web(std::string_view line, Output& results) {
    simdjson::dom::object event;
    Payment payment;
    auto error = parser_.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(event);
    if (!error) error = event["payment_id"].get(payment.id);
    if (!error) error = event["amount_cents"].get(payment.cents);
    if (!error) error = event["currency"].get(payment.currency);
    if (!error) error = event["customer"].get(payment.payer);
    return error ? simdjson::error_message(error) : write(payment, results);
  }

  const char* from_app(std::string_view line, Output& results) {
    simdjson::dom::object event;
    simdjson::dom::object charge;
    Payment payment;
    std::int64_t reference = 0;
    std::int64_t units = 0;
    auto error = parser_.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(event);
    if (!error) error = event["ref"].get(reference);
    if (!error) error = event["charge"].get(charge);
    if (!error) error = charge["units"].get(units);
    if (!error) error = charge["cents"].get(payment.cents);
    if (!error) error = charge["iso"].get(payment.currency);
    if (!error) error = event["user"]["name"].get(payment.payer);
    if (error) return simdjson::error_message(error);

    payment.id = id_.assign("a").append(baseline::Digits()(reference));
    payment.cents += units * 100;
    upper_ = payment.currency;
    for (char& c : upper_) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    payment.currency = upper_;
    return write(payment, results);
  }

  const char* from_till(std::string_view line, Output& results) {
    if (std::ranges::count(line, ',') != 3) return "it does not have four fields";
    const auto next = [&line] {
      const std::string_view field = line.substr(0, line.find(','));
      line.remove_prefix(std::min(field.size() + 1, line.size()));
      return field;
    };
    const auto is_number = [](std::string_view field, std::int64_t& number) {
      const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
      return error == std::errc() && end == field.end();
    };
    Payment payment;
    std::int64_t receipt = 0;
    if (!is_number(next(), receipt) || !is_number(next(), payment.cents)) return "a field is not a number";
    payment.id = id_.assign("t").append(baseline::Digits()(receipt));
    payment.currency = next();
    payment.payer = next();
    return write(payment, results);
  }

 private:
  struct Payment {
    std::string_view id;
    std::int64_t cents = 0;
    std::string_view currency;
    std::string_view payer;
  };

  const char* write(const Payment& payment, Output& results) {
    results.write_line(R"({"payment":)", quoted_[0](payment.id), R"(,"cents":)",
                       baseline::Digits()(payment.cents), R"(,"currency":)", quoted_[1](payment.currency),
                       R"(,"payer":)", quoted_[2](payment.payer), "}");
    return nullptr;
  }

  simdjson::dom::parser parser_;
  std::array<baseline::Quoted, 3> quoted_;
  std::string id_;
  std::string upper_;
};

}  // namespace

int main(int argc, char** argv) {
  Payments payments;
  return baseline::run(
      argc, argv, [&](std::string_view line, Output& results) { return payments.from_web(line, results); },
      [&](std::string_view line, Output& results) { return payments.from_app(line, results); },
      [&](std::string_view line, Output& results) { return payments.from_till(line, results); });
}
