// Files and folders that tests make. Whatever goes wrong with one fails the test.
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "testing.h"

static inline void write_bytes(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

static inline void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

static inline size_t file_length(const char *path)
{
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return (size_t)about.st_size;
}

/// All its bytes, and then a zero. The caller frees them.
static inline char *read_file(const char *path)
{
    const size_t length = file_length(path);
    char *bytes = calloc(length + 1, 1);
    FILE *file = fopen(path, "rb");
    assert_true(bytes && file);
    assert_int_equal(fread(bytes, 1, length, file), length);
    fclose(file);
    return bytes;
}

static inline int remove_entry(const char *path, const struct stat *about, int kind,
                               struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static inline void remove_tree(const char *folder)
{
    assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

/// The set-up of a group of tests that gives each process a working folder of its own.
static inline int enter_scratch_folder(void **state)
{
    static char folder[] = "scratch-XXXXXX";
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

/// Its tear-down. A failure aborts before this, and so leaves the files to look at.
static inline int leave_scratch_folder(void **state)
{
    assert_int_equal(chdir(".."), 0);
    remove_tree(*state);
    return 0;
}
