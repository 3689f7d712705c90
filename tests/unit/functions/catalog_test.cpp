#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <variant>

#include "base/limits.hpp"
#include "base/text_file.hpp"
#include "functions/signature.hpp"
#include "support.hpp"

namespace weir::functions {
namespace {

void expect_example(const Example& example) {
  SCOPED_TRACE(example.call);
  const std::string result = evaluate(std::string(example.call));
  ASSERT_FALSE(result.starts_with("fails: ") || result.starts_with("refused: ")) << result;
  if (example.result == "NULL") {
    EXPECT_EQ(evaluate("(" + std::string(example.call) + ") IS NULL"), "BOOLEAN true") << result;
  } else if (!example.result.empty()) {
    EXPECT_EQ(result, evaluate(std::string(example.result)));
  }
}

TEST(Catalog, EveryExampleHolds) {
  for (const Family& family : families()) {
    for (const Function& function : family.functions) {
      EXPECT_FALSE(function.examples.empty()) << function.name;
      for (const Example& example : function.examples) {
        EXPECT_TRUE(example.call.contains(function.name)) << example.call;
        EXPECT_TRUE(function.is_volatile || !example.result.empty()) << example.call;
        expect_example(example);
      }
    }
  }
}

TEST(Catalog, EveryEntryIsComplete) {
  for (const Family& family : families()) {
    for (const Function& function : family.functions) {
      SCOPED_TRACE(function.name);
      EXPECT_EQ(find(function.name), &function) << "defined twice";
      EXPECT_FALSE(function.summary.empty());
      EXPECT_FALSE(function.overloads.empty());
      if (function.binder != nullptr) continue;
      for (const Overload& overload : function.overloads) {
        EXPECT_NO_THROW(read_signature(overload.signature));
        EXPECT_FALSE(std::holds_alternative<std::monostate>(overload.code));
      }
    }
  }
}

TEST(Catalog, TheReferencePageIsCurrent) {
  const std::string path = "docs/functions.md";
  const char* update = std::getenv("WEIR_UPDATE_DOCS");  // NOLINT(concurrency-mt-unsafe): one thread
  if (update != nullptr && std::string(update) == "1") std::ofstream(path) << reference_page();
  EXPECT_TRUE(read_text_file(path, "the reference page", limits::mib) == reference_page())
      << "run this test from the project's root with WEIR_UPDATE_DOCS=1";
}

}  // namespace
}  // namespace weir::functions
