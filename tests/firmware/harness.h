/* What the harnesses share: seeded random numbers, and a digest of all that each path gave. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "path.h"

static const char *const path_names[PN_PATH_COUNT] = {"portable", "avx2", "neon"};
static uint64_t digests[PN_PATH_COUNT];

#define FOR_EACH_PATH(path)                                                                        \
    for (pn_path path = PN_PORTABLE; path < PN_PATH_COUNT; path++)                                 \
        if (pn_path_available(path))

static inline uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33);
}

/* Different litter for each path shows up any read of what was never written. */
static inline void *littered(pn_path path, size_t bytes)
{
    return memset(malloc(bytes), 0x5a + path, bytes);
}

static inline void digest(pn_path path, const void *output, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        digests[path] = (digests[path] ^ ((const uint8_t *)output)[i]) * 1099511628211u;
}

static inline void print_digests(void)
{
    FOR_EACH_PATH(path) printf("%s %" PRIx64 "\n", path_names[path], digests[path]);
}
