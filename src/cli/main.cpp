#include "cli/commands.hpp"

// jemalloc reads this. By default it keeps freed pages for ten seconds, which adds a sixth to the peak.
extern "C" {
[[gnu::visibility("default"), gnu::used]] const char* malloc_conf = "dirty_decay_ms:250";
}

int main(int argc, char** argv) { return weir::cli::main(argc, argv); }
