#include "device/binary.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

hc_hash hc_hash_bytes(hc_hash before, const void *bytes, size_t size)
{
    const XXH128_hash_t alone = XXH3_128bits(bytes, size);
    const uint64_t both[] = {before.low, before.high, alone.low64, alone.high64};
    const XXH128_hash_t chained = XXH3_128bits(both, sizeof both);
    return (hc_hash){chained.low64, chained.high64};
}

hc_hash hc_hash_text(hc_hash before, const char *text)
{
    return hc_hash_bytes(before, text, strlen(text));
}

bool hc_binary_read(int file, hc_binary *binary)
{
    struct stat status;
    if (fstat(file, &status) || !S_ISREG(status.st_mode)) return false;
    const size_t size = (size_t)status.st_size;
    char *bytes = malloc(size + 1);
    if (!bytes || pread(file, bytes, size, 0) != status.st_size) {
        free(bytes);
        return false;
    }
    bytes[size] = '\0';
    *binary = (hc_binary){bytes, size};
    return true;
}
