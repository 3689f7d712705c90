#include "formats/registry/http.hpp"

#include <curl/curl.h>

#include <array>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "formats/registry/limits.hpp"

namespace weir::formats::registry {
namespace {

constexpr int poll_millis = 50;

std::size_t collect(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  Response& response = *static_cast<Response*>(target);
  response.is_too_large = count > limits::registry_answer_bytes - response.body.size();
  if (response.is_too_large) return CURL_WRITEFUNC_ERROR;
  response.body.append(bytes, count);
  return count;
}

/// One request, run in steps so that its caller can give up.
class Transfer {
 public:
  Transfer() {
    if (!easy_ || !multi_) throw std::bad_alloc();
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, &collect);
    set(CURLOPT_WRITEDATA, &response_);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // giving up does not wait for a name server
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "weir");
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(limits::registry_connect_time.count()));
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(limits::registry_request_time.count()));
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_.get(), easy_.get()); }

  template <class Setting>
  void set(CURLoption option, Setting setting) {
    if (const CURLcode code = curl_easy_setopt(easy_.get(), option, setting); code != CURLE_OK)
      throw RunError(std::string("cannot set up the schema registry's client: ") + curl_easy_strerror(code));
  }

  void set_pem(CURLoption file_option, CURLoption text_option, Pem pem) {
    if (!pem.file.empty()) set(file_option, pem.file.c_str());
    curl_blob blob{.data = pem.text.data(), .len = pem.text.size(), .flags = CURL_BLOB_COPY};
    if (!pem.text.empty()) set(text_option, &blob);
  }

  void add_header(const std::string& header) {
    curl_slist* list = curl_slist_append(headers_.get(), header.c_str());
    if (list == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(list);
  }

  Response run(const std::function<bool()>& goes_on) {
    set(CURLOPT_HTTPHEADER, headers_.get());
    CURLMcode code = curl_multi_add_handle(multi_.get(), easy_.get());
    for (int running = 1; code == CURLM_OK;) {
      code = curl_multi_perform(multi_.get(), &running);
      if (code != CURLM_OK || running == 0) break;
      if (!goes_on()) return {.failure = "it has not answered"};
      code = curl_multi_poll(multi_.get(), nullptr, 0, poll_millis, nullptr);
    }
    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &queued);
    if (done == nullptr) return {.failure = curl_multi_strerror(code)};
    if (done->data.result != CURLE_OK)
      response_.failure = error_.front() == '\0' ? curl_easy_strerror(done->data.result) : error_.data();
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &response_.status);
    return std::move(response_);
  }

 private:
  std::array<char, CURL_ERROR_SIZE> error_{};
  Response response_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

// Requests are few, so each has its own connection, and threads share nothing.
Response exchange(const Access& access, const Address& address, const Request& request,
                  const std::function<bool()>& goes_on) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) return {.failure = curl_easy_strerror(started)};

  Transfer transfer;
  transfer.set(CURLOPT_URL, (address.url + request.path).c_str());
  transfer.set(CURLOPT_PATH_AS_IS, 1L);
  if (address.is_loopback) transfer.set(CURLOPT_NOPROXY, "*");
  transfer.add_header("Accept: application/vnd.schemaregistry.v1+json, application/json");
  if (!address.authorization.empty()) transfer.add_header("Authorization: " + address.authorization);
  for (const std::string& header : access.headers) transfer.add_header(header);
  if (!request.body.empty()) {
    transfer.add_header("Content-Type: application/vnd.schemaregistry.v1+json");
    transfer.add_header("Expect:");
    transfer.set(CURLOPT_POSTFIELDS, request.body.c_str());
  }

  transfer.set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));  // a file where libcurl was built
  if (!access.authority_folder.empty()) transfer.set(CURLOPT_CAPATH, access.authority_folder.c_str());
  transfer.set_pem(CURLOPT_CAINFO, CURLOPT_CAINFO_BLOB, access.authorities);
  transfer.set_pem(CURLOPT_SSLCERT, CURLOPT_SSLCERT_BLOB, access.certificate);
  transfer.set_pem(CURLOPT_SSLKEY, CURLOPT_SSLKEY_BLOB, access.key);
  transfer.set(CURLOPT_KEYPASSWD, access.key_password.c_str());  // even if empty, or OpenSSL would prompt
  if (!access.checks_host_name) transfer.set(CURLOPT_SSL_VERIFYHOST, 0L);
  return transfer.run(goes_on);
}

}  // namespace weir::formats::registry
