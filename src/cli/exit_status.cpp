#include "cli/exit_status.hpp"

#include <exception>
#include <new>
#include <utility>

#include "base/error.hpp"
#include "base/log_control.hpp"
#include "cli/scripts.hpp"
#include "cli/signals.hpp"
#include "transport/files/file_transport.hpp"

namespace weir::cli {
namespace {

Status perform_and_report(const std::function<Status()>& perform) {
  try {
    return perform();
  } catch (const files::OutputClosed&) {
    return Status::failed;  // the reader has what it wanted, as with `| head`, and needs no message
  } catch (const UsageError& error) {
    report("error", error.what(), error.hint());
    return Status::misused;
  } catch (const Error& error) {
    report("error", error.what(), error.hint());
  } catch (const std::bad_alloc&) {
    report("error", "out of memory");
  } catch (const std::exception& error) {
    report("error", error.what());
  }
  return Status::failed;
}

}  // namespace

int exit_status_of(const std::function<Status()>& perform) {
  ignore_write_signals();
  const Status status = perform_and_report(perform);
  log::finish();
  return std::to_underlying(status);
}

}  // namespace weir::cli
