#pragma once

namespace weir::cli {

/// The whole program. Returns its exit status: 0 finished, 1 failed at run time, 2 bad usage or script.
int main(int argc, const char* const* argv);

}  // namespace weir::cli
