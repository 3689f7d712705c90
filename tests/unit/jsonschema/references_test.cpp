#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "jsonschema/support.hpp"

namespace weir::jsonschema {
namespace {

namespace fs = std::filesystem;

class References : public testing::Test {
 protected:
  void SetUp() override {
    // These characters mean something in a URI.
    std::string name = fs::temp_directory_path() / "weir 100%41 #?-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
  }
  void TearDown() override { fs::remove_all(folder_); }

  fs::path write(const fs::path& name, std::string_view text) {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << text;
    return folder_ / name;
  }

  Schema load(std::string_view text, const Options& options = {}) {
    return Schema::from_file(write("main/root.json", text), options);
  }

  static void expect_integers_only(const Schema& schema) {
    EXPECT_EQ(verdict(schema, "1"), "valid");
    EXPECT_EQ(verdict(schema, "null"), "expected type integer, found null");
  }

  fs::path folder_;
};

TEST_F(References, AreRelativeToTheFileThatHoldsThem) {
  write("main/parts/my part.json", R"({"$ref":"../../common.json#/$defs/id"})");
  write("common.json",
        "\xEF\xBB\xBF"
        R"({"$defs":{"id":{"type":"integer"}}})");
  expect_integers_only(load(R"({"$ref":"parts/my%20part.json"})"));
  expect_integers_only(Schema::from_text(R"({"$ref":"common.json#/$defs/id"})", folder_, {}));
}

TEST_F(References, FindNeighboursWhateverTheId) {
  write("main/id.json", R"({"type":"integer"})");
  write("up.json", R"({"type":"integer"})");
  for (const std::string id :
       {"https://example.com/root.json", "https://example.com/v1/root", "urn:example:root"}) {
    for (const char* reference : {"id.json", "./id.json#", "id", "../up.json"}) {
      expect_integers_only(load(R"({"$id":")" + id + R"(","$ref":")" + reference + "\"}"));
    }
  }
  expect_integers_only(
      load(R"({"$id":"https://example.com/v1/root","$ref":"https://example.com/v1/id.json"})"));
}

TEST_F(References, MayFormACycleAndNameAnIdThatIsReadLater) {
  write("main/other.json",
        R"({"items":{"$ref":"root.json"},"$defs":{"a":{"$id":"urn:example:id","type":"integer"}}})");
  expect_integers_only(load(R"({"allOf":[{"$ref":"urn:example:id"},{"$ref":"other.json"}]})"));
}

TEST_F(References, UseTheLongestPrefixAndStayInItsFolder) {
  write("all/v2/id.json", "false");
  write("new/id.json", R"({"type":"integer"})");
  const Options options{.reference_folders = {{"https://example.com/", folder_ / "all"},
                                              {"https://example.com/v2", folder_ / "new"}}};
  expect_integers_only(load(R"({"$ref":"https://example.com/v2/id.json"})", options));
  EXPECT_TRUE(has(refusal([&] { load(R"({"$ref":"https://example.com/%2e%2e/new/id.json"})", options); }),
                  "cannot resolve"));
}

TEST_F(References, ThatFailNameTheCause) {
  const std::string remote = refusal([&] { load(R"({"items":{"$ref":"https://example.com/a/b.json"}})"); });
  EXPECT_TRUE(has(
      remote, R"(root.json, at /items/$ref: cannot resolve the reference "https://example.com/a/b.json")"));
  EXPECT_TRUE(has(remote, "SCHEMA_REFS='PREFIX=FOLDER' or the flag --schema-ref PREFIX=FOLDER"));
  EXPECT_TRUE(has(refusal([&] { load(R"({"$ref":"gone.json"})"); }),
                  "there is no file " + (folder_ / "main/gone.json").string()));
  write("main/bad.json", R"({"type":1})");
  EXPECT_TRUE(has(refusal([&] { load(R"({"$ref":"bad.json"})"); }), "bad.json, at /type"));
  EXPECT_TRUE(has(refusal([&] { Schema::from_file(folder_ / "gone.json", {}); }), "No such file"));
}

TEST_F(References, ReachTheBuiltInMetaschemasInAnySpelling) {
  for (const std::string path : {"draft-04", "draft-06", "draft-07", "draft/2019-09", "draft/2020-12"}) {
    for (const std::string& address :
         {"http://json-schema.org/" + path + "/schema#", "https://json-schema.org/" + path + "/schema"}) {
      const Schema schema = load(
          std::string(R"({"$schema":")").append(address).append(R"(","$ref":")").append(address) + "\"}");
      EXPECT_EQ(verdict(schema, R"({"not":{"minLength":1}})"), "valid") << address;
      EXPECT_TRUE(has(verdict(schema, R"({"not":{"minLength":-1}})"), "/not/minLength: must be at least 0"));
    }
  }
}

TEST_F(References, KeepTheDraftOfEachFile) {
  write("main/old.json",
        R"({"$schema":"http://json-schema.org/draft-04/schema#","minimum":1,"exclusiveMinimum":true})");
  EXPECT_TRUE(has(verdict(load(R"({"$ref":"old.json"})"), "1"), "must be greater than 1"));
}

TEST_F(References, ToAMetaschemaPickVocabularies) {
  write("main/meta.json", R"({"$schema":"meta.json","$vocabulary":{"urn:example:optional":false,
      "https://json-schema.org/draft/2020-12/vocab/format-assertion":true}})");
  const Schema schema = load(R"({"$schema":"meta.json","format":"date","type":"string"})");
  EXPECT_EQ(verdict(schema, "1"), "valid");
  EXPECT_TRUE(has(verdict(schema, R"("soon")"), "(format)"));
  EXPECT_TRUE(has(refusal([&] { load(R"({"$schema":"meta.json","format":"mine"})"); }), "is unknown"));

  write("main/meta.json", R"({"$vocabulary":{"urn:example:mine":true}})");
  EXPECT_TRUE(has(refusal([&] { load(R"({"$schema":"meta.json"})"); }), "requires the unknown vocabulary"));
}

}  // namespace
}  // namespace weir::jsonschema
