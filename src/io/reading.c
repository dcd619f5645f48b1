#include "io/reading.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

hc_status hc_read_failure(const char *path, int number, hc_error *err)
{
    const bool ran_short =
        number == ENOMEM || number == EMFILE || number == ENFILE || number == EIO;
    return hc_fail(err, ran_short ? HC_FAILED : HC_INVALID, "cannot read %s: %s", path,
                   strerror(number));
}

hc_status hc_open_regular(const char *path, FILE **file, int64_t *bytes, hc_error *err)
{
    *file = NULL;
    struct stat about;
    if (stat(path, &about)) return hc_read_failure(path, errno, err);
    if (!S_ISREG(about.st_mode))
        return hc_fail(err, HC_INVALID, "%s is %s, not a regular file", path,
                       S_ISDIR(about.st_mode) ? "a folder" : "a pipe or a device");
    *bytes = about.st_size;
    *file = fopen(path, "re");
    return *file ? HC_OK : hc_read_failure(path, errno, err);
}
