// An entry is the file KEY.kernel: the binary, then a hash of the key and the binary.
#include "device/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/write.h"

#define SUFFIX ".kernel"
#define DRAFT_SUFFIX ".XXXXXX"
enum { KEY_DIGITS = 32, NAME_BYTES = KEY_DIGITS + sizeof SUFFIX DRAFT_SUFFIX };

hc_status hc_cache_find_folder(char folder[PATH_MAX], hc_error *err)
{
    static const struct {
        const char *variable, *below;
        bool may_be_relative;
    } places[] = {{"HALOCLINE_CACHE", "", true},
                  {"XDG_CACHE_HOME", "/halocline"},
                  {"HOME", "/.cache/halocline"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *base = getenv(places[i].variable);
        if (!base || !*base || (*base != '/' && !places[i].may_be_relative)) continue;
        if (snprintf(folder, PATH_MAX, "%s%s", base, places[i].below) >= PATH_MAX - 1 - NAME_BYTES)
            return hc_fail(err, HC_FAILED, "%s is too long", places[i].variable);
        struct stat status;
        if (!stat(folder, &status) && (!S_ISDIR(status.st_mode) || status.st_uid != geteuid()))
            return hc_fail(err, HC_FAILED,
                           "%s is not a folder of yours; set HALOCLINE_CACHE to one", folder);
        return HC_OK;
    }
    return hc_fail(err, HC_FAILED, "HOME is not set; set HALOCLINE_CACHE to a folder of yours");
}

static bool find_entry(hc_hash key, char path[PATH_MAX])
{
    hc_error ignored;
    if (hc_cache_find_folder(path, &ignored)) return false;
    const size_t length = strlen(path);
    snprintf(path + length, PATH_MAX - length, "/%016" PRIx64 "%016" PRIx64 SUFFIX, key.high,
             key.low);
    return true;
}

static bool is_private(int file)
{
    struct stat status;
    return !fstat(file, &status) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/// Takes the hash off the end of `entry`, and says whether it was right.
static bool unseal(hc_hash key, hc_binary *entry)
{
    hc_hash seal;
    if (entry->size <= sizeof seal) return false;
    entry->size -= sizeof seal;
    memcpy(&seal, entry->bytes + entry->size, sizeof seal);
    return hc_hash_equal(seal, hc_hash_bytes(key, entry->bytes, entry->size));
}

bool hc_cache_read(hc_hash key, hc_binary *binary)
{
    char path[PATH_MAX];
    if (!find_entry(key, path)) return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) return false;
    hc_binary entry = {0};
    const bool sound = is_private(file) && hc_binary_read(file, &entry) && unseal(key, &entry);
    if (sound) {
        futimens(file, NULL); // marks it as recently used
        *binary = entry;
    } else {
        free(entry.bytes);
    }
    close(file);
    return sound;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/// Drafts count too, since a killed process leaves its own behind.
static int is_entry(const struct dirent *file)
{
    return strspn(file->d_name, "0123456789abcdef") == KEY_DIGITS &&
           !strncmp(file->d_name + KEY_DIGITS, SUFFIX, strlen(SUFFIX));
}

typedef struct {
    const char *name;
    int64_t bytes;
    time_t used;
} entry_use;

static int newest_first(const void *a, const void *b)
{
    const time_t first = ((const entry_use *)a)->used, second = ((const entry_use *)b)->used;
    return (first < second) - (first > second);
}

static void trim(const char *path, int64_t limit)
{
    struct dirent **files;
    const int count = scandir(path, &files, is_entry, NULL);
    if (count < 0) return;
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    entry_use *entries = calloc((size_t)count + 1, sizeof *entries);
    if (folder >= 0 && entries) {
        size_t found = 0;
        struct stat status;
        for (int i = 0; i < count; i++)
            if (!fstatat(folder, files[i]->d_name, &status, AT_SYMLINK_NOFOLLOW))
                entries[found++] = (entry_use){files[i]->d_name, status.st_size, status.st_mtime};
        qsort(entries, found, sizeof *entries, newest_first);
        for (size_t i = 0; i < found; i++)
            if ((limit -= entries[i].bytes) < 0) unlinkat(folder, entries[i].name, 0);
    }
    free(entries);
    if (folder >= 0) close(folder);
    for (int i = 0; i < count; i++) free(files[i]);
    free(files);
}

void hc_cache_write(hc_hash key, hc_binary binary, int64_t limit)
{
    char path[PATH_MAX], draft[PATH_MAX + sizeof DRAFT_SUFFIX];
    if (!find_entry(key, path)) return;
    make_parents(path);
    snprintf(draft, sizeof draft, "%s" DRAFT_SUFFIX, path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return;
    const hc_hash seal = hc_hash_bytes(key, binary.bytes, binary.size);
    const bool written = !hc_write_at(file, binary.bytes, binary.size, 0) &&
                         !hc_write_at(file, &seal, sizeof seal, (int64_t)binary.size);
    if (close(file) || !written || rename(draft, path)) unlink(draft);
    *strrchr(path, '/') = '\0';
    trim(path, limit);
}
