// Includes xxHash as a header-only library.
#pragma once

#ifdef HIVELESS_SANITIZED
#define XXH_NO_INLINE_HINTS 1  // forced inlining fails at -Og
#endif
#define XXH_INLINE_ALL
#include <xxhash.h>
