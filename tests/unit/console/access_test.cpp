#include "console/access.hpp"

#include <gtest/gtest.h>

#include "base/base64.hpp"
#include "base/error.hpp"

namespace weir::console {
namespace {

Code code_of(const Access& access, const Request& request) {
  return access.refusal(request).value_or(Response()).code;
}

TEST(Access, TellsLoopbackFromTheRest) {
  for (const char* place : {"127.0.0.1:80", "127.8.9.1:0", "[::1]:65535", "[::ffff:127.0.0.1]:80"})
    EXPECT_TRUE(Access::at(place).is_loopback) << place;
  for (const char* place : {"0.0.0.0:80", "[::]:80", "192.0.2.1:80"})
    EXPECT_FALSE(Access::at(place).is_loopback) << place;
}

TEST(Access, RefusesWhatIsNoHostAndPort) {
  for (const char* place :
       {"", "80", ":80", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1", "::1:80", "[::1", "[::1]80"})
    EXPECT_THROW(Access::at(place), UsageError) << place;
}

TEST(Access, OnLoopbackTheHostMustBeLoopback) {
  const Access access = Access::at("127.0.0.1:80");
  for (const char* host : {"localhost", "LOCALHOST:9000", "127.0.0.1:80", "[::1]:80", ""})
    EXPECT_EQ(code_of(access, {.target = "/", .host = host}), Code::ok) << host;
  for (const char* host :
       {"example.test", "localhost.example.test", "127.0.0.1.example.test", "localhost:80@x", "0.0.0.0"})
    EXPECT_EQ(code_of(access, {.target = "/", .host = host}), Code::forbidden) << host;
}

TEST(Access, OnlyTheProbesGoWithoutTheToken) {
  Access access = Access::at("0.0.0.0:80");
  access.token = "a:b";
  for (const char* target : {"/healthz", "/readyz?x"})
    EXPECT_EQ(code_of(access, {.target = target}), Code::ok);
  for (const char* target : {"/", "/healthz/../metrics", "/metrics?/healthz"})
    EXPECT_EQ(code_of(access, {.target = target}), Code::unauthorized) << target;
  for (const std::string& given : {std::string("bearer a:b"), "Basic " + base64::encode(":a:b")})
    EXPECT_EQ(code_of(access, {.target = "/", .authorization = given}), Code::ok) << given;
  for (const char* given : {"a:b", "Bearer", "Bearer a:", "Bearer a:bb", "Basic a:b", "Basic YTpi"})
    EXPECT_EQ(code_of(access, {.target = "/", .authorization = given}), Code::unauthorized) << given;
}

}  // namespace
}  // namespace weir::console
