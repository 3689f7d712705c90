#pragma once

// NOLINTBEGIN(cppcoreguidelines-macro-usage)

/// What the shared library exports. All else is hidden.
#define WEIR_API __attribute__((visibility("default")))

// Programs write weir::Stream, which is weir::v1::Stream. Inside the library the namespace is not inline,
// since the engine has names of its own in weir.
#ifdef WEIR_INSIDE_LIBRARY
#define WEIR_NAMESPACE weir::v1
#else
#define WEIR_NAMESPACE weir::inline v1
#endif

// NOLINTEND(cppcoreguidelines-macro-usage)
