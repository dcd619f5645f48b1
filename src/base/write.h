// Writing bytes to a file, however many calls that takes.
#pragma once

#include <errno.h>
#include <stdint.h>
#include <unistd.h>

/// Returns 0, or the error's number, which is then in errno too.
static inline int hc_write_at(int file, const void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            pwrite(file, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (put < 0 && errno != EINTR) return errno;
        if (put > 0) done += (size_t)put;
    }
    return 0;
}
