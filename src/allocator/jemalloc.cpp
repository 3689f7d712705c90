#include <malloc.h>

#include <cstddef>
#include <cstdlib>

extern "C" {

// jemalloc reads this. By default it keeps freed pages for ten seconds, which adds a sixth to the peak.
[[gnu::visibility("default"), gnu::used]] const char* malloc_conf = "dirty_decay_ms:250";

// conda-forge's jemalloc lacks this one, so it would be asked to free what glibc has allocated.
[[gnu::visibility("default"), gnu::used]] void* aligned_alloc(std::size_t alignment,
                                                              std::size_t size) noexcept {
  return memalign(alignment, size);
}
}
