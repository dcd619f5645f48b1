// Shared memory is a file with no name, which others open through /proc. So it needs no room in
// /dev/shm, only its user can reach it, and it is gone however the job ends.
#include "device/cpu_shared.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROCESS, FILE_NUMBER, FILE_SYSTEM, INODE }; // the words of a handle

enum { SPINS_PER_LOOK = 2000 }; // about a microsecond

static bool map_file(int file, hc_shared_memory *shared)
{
    void *memory = mmap(NULL, shared->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory != MAP_FAILED) shared->memory = memory;
    return shared->memory;
}

hc_status hc_cpu_share(hc_device *device, hc_shared_memory *shared, hc_error *err)
{
    (void)device;
    struct stat about;
    const int file = memfd_create("halocline-mailbox", MFD_CLOEXEC);
    // Reserved now, because a page that could not be had later would be a signal, not an error.
    if (file < 0 || fallocate(file, 0, 0, (off_t)shared->bytes) || fstat(file, &about) ||
        !map_file(file, shared)) {
        hc_error_set(err, HC_FAILED, "cannot allocate %s of shared memory: %s",
                     hc_format_bytes((double)shared->bytes).text, strerror(errno));
        if (file >= 0) close(file);
        return HC_FAILED;
    }
    shared->handle[PROCESS] = (uint64_t)getpid();
    shared->handle[FILE_NUMBER] = (uint64_t)file;
    shared->handle[FILE_SYSTEM] = about.st_dev;
    shared->handle[INODE] = about.st_ino;
    return HC_OK;
}

hc_status hc_cpu_map(hc_device *device, hc_shared_memory *shared, hc_error *err)
{
    (void)device;
    const uint64_t *handle = shared->handle;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)handle[PROCESS], (int)handle[FILE_NUMBER]);
    // In another container, that number may be some other process's.
    struct stat about;
    if (stat(path, &about) || about.st_dev != handle[FILE_SYSTEM] || about.st_ino != handle[INODE])
        return hc_fail(err, HC_FAILED, "the ranks cannot see one another's processes in /proc");
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0 || !map_file(file, shared))
        hc_error_set(err, HC_FAILED, "cannot map another rank's memory: %s", strerror(errno));
    if (file >= 0) close(file);
    return shared->memory ? HC_OK : HC_FAILED;
}

void hc_cpu_stop_sharing(hc_shared_memory *shared)
{
    close((int)shared->handle[FILE_NUMBER]);
    shared->handle[PROCESS] = 0;
}

void hc_cpu_unshare(hc_device *device, const hc_shared_memory *shared)
{
    (void)device;
    munmap(shared->memory, shared->bytes);
    if (shared->owned && shared->handle[PROCESS]) close((int)shared->handle[FILE_NUMBER]);
}

hc_status hc_cpu_signal(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                        hc_error *err)
{
    (void)device, (void)queue, (void)err;
    for (int i = 0; i < counters.count; i++)
        __atomic_store_n(counters.items[i], value, __ATOMIC_RELEASE);
    return HC_OK;
}

hc_status hc_cpu_await(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                       hc_error *err)
{
    (void)queue, (void)err;
    for (int i = 0; i < counters.count; i++)
        for (unsigned spins = 1; __atomic_load_n(counters.items[i], __ATOMIC_ACQUIRE) < value;) {
            if (++spins % SPINS_PER_LOOK) continue;
            if (!hc_device_look_out(device)) return HC_FAILED;
            sched_yield(); // the other rank may need this core
        }
    return HC_OK;
}
