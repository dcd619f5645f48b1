#include "io/mesh_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/reserve.h"
#include "io/reading.h"

enum { PIECE_BYTES = 1 << 16, WAIT_MILLISECONDS = 2000 };
static const int64_t file_bytes_limit = INT64_C(16) << 30;

static hc_status refuse_size(const char *path, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "%s is too large: a mesh's file must be under 16 GiB", path);
}

static hc_status read_regular(const char *path, char **bytes, size_t *length, hc_error *err)
{
    FILE *file;
    int64_t size;
    HC_TRY(hc_open_regular(path, &file, &size, err));
    hc_status status = HC_OK;
    if (size >= file_bytes_limit)
        status = refuse_size(path, err);
    else if (!(*bytes = malloc((size_t)size + 1)))
        status = hc_read_failure(path, ENOMEM, err);
    else
        *length = fread(*bytes, 1, (size_t)size, file);
    if (ferror(file)) status = hc_read_failure(path, errno, err);
    fclose(file);
    return status;
}

static hc_status drain(int descriptor, const char *path, char **bytes, size_t *length,
                       hc_error *err)
{
    for (int64_t capacity = 0; (int64_t)*length < file_bytes_limit;) {
        if (!hc_reserve(bytes, &capacity, (int64_t)*length + PIECE_BYTES, 1))
            return hc_read_failure(path, ENOMEM, err);
        const ssize_t count = read(descriptor, *bytes + *length, PIECE_BYTES);
        if (!count) return HC_OK;
        if (count < 0 && errno != EINTR) return hc_read_failure(path, errno, err);
        if (count > 0) *length += (size_t)count;
    }
    return refuse_size(path, err);
}

// The writer gets a moment to turn up, and then all the time that it needs.
static hc_status read_pipe(const char *path, char **bytes, size_t *length, hc_error *err)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return hc_read_failure(path, errno, err);
    poll(&(struct pollfd){descriptor, POLLIN}, 1, WAIT_MILLISECONDS);
    fcntl(descriptor, F_SETFL, 0);
    const hc_status status = drain(descriptor, path, bytes, length, err);
    close(descriptor);
    return status;
}

hc_status hc_mesh_file_read(const char *path, char **bytes, size_t *length, hc_error *err)
{
    *bytes = NULL;
    *length = 0;
    struct stat about;
    const bool is_pipe = !stat(path, &about) && S_ISFIFO(about.st_mode);
    HC_TRY((is_pipe ? read_pipe : read_regular)(path, bytes, length, err));
    if (!*length)
        return hc_fail(err, HC_INVALID, "%s is %s", path,
                       is_pipe ? "a pipe that nothing writes to" : "empty");
    (*bytes)[*length] = '\0';
    return HC_OK;
}
