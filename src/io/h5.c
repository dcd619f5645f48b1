#include "io/h5.h"

#include <assert.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/c_locale.h"

// HDF5 walks by recursion, and looks each object up from the top.
enum { MOST_NESTED_GROUPS = 32 };

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int open_stretches;

static herr_t note_innermost(unsigned depth, const H5E_error2_t *error, void *context)
{
    hc_h5 *h5 = context;
    if (depth == 0 && error->desc) snprintf(h5->reason, sizeof h5->reason, "%s", error->desc);
    return 0;
}

// HDF5 1.10 leaks what it has read of a damaged file, and complains of that as the program exits
// unless it has no handler by then.
static void silence(void) { H5Eset_auto2(H5E_DEFAULT, NULL, NULL); }

static herr_t note_failure(hid_t stack, void *context)
{
    static bool will_be_silent;
    if (!will_be_silent) will_be_silent = !atexit(silence);
    hc_h5 *h5 = context;
    if (!h5->failed) H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, h5);
    h5->failed = true;
    return 0;
}

void hc_h5_fail(hc_h5 *h5, const char *format, ...)
{
    if (h5->failed) return;
    h5->failed = true;
    va_list args;
    va_start(args, format);
    hc_print_into(h5->reason, sizeof h5->reason, format, args);
    va_end(args);
}

// HDF5 hands out a handler only in the style in which it was set.
void hc_h5_begin(hc_h5 *h5)
{
    if (!open_stretches++) pthread_mutex_lock(&library_lock);
    *h5 = (hc_h5){0};
    H5Eauto_is_v2(H5E_DEFAULT, &h5->callers.is_new_style);
    if (h5->callers.is_new_style)
        H5Eget_auto2(H5E_DEFAULT, &h5->callers.handler, &h5->callers.data);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!h5->callers.is_new_style) H5Eget_auto1(&h5->callers.old_handler, &h5->callers.data);
#endif
    H5Eset_auto2(H5E_DEFAULT, note_failure, h5);
    // A file can name any filter, and HDF5 would load every library on its path in search of it.
    H5PLget_loading_state(&h5->callers.plugins);
    H5PLset_loading_state(0);
}

void hc_h5_end(hc_h5 *h5)
{
    hc_h5_close_to(h5, 0);
    H5PLset_loading_state(h5->callers.plugins);
    H5Eset_auto2(H5E_DEFAULT, h5->callers.handler, h5->callers.data);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!h5->callers.is_new_style) H5Eset_auto1(h5->callers.old_handler, h5->callers.data);
#endif
    if (!--open_stretches) pthread_mutex_unlock(&library_lock);
}

hid_t hc_h5_keep(hc_h5 *h5, hid_t id)
{
    assert(h5->open_count < (int)(sizeof h5->open / sizeof *h5->open));
    if (id >= 0) h5->open[h5->open_count++] = id;
    return id;
}

void hc_h5_close_to(hc_h5 *h5, int mark)
{
    while (h5->open_count > mark) H5Idec_ref(h5->open[--h5->open_count]);
}

hid_t hc_h5_file_access(hc_h5 *h5)
{
    const hid_t access = hc_h5_keep(h5, H5Pcreate(H5P_FILE_ACCESS));
    // Locks hang on some network file systems, and nothing that we write is yet under its own name.
    H5Pset_file_locking(access, false, true);
    return access;
}

// It comes first, or after a block of the user's of 512 bytes times a power of two.
bool hc_h5_recognise(FILE *file, int64_t bytes)
{
    for (int64_t offset = 0; offset < bytes; offset = offset ? 2 * offset : 512) {
        char found[8];
        if (pread(fileno(file), found, sizeof found, offset) == sizeof found &&
            !memcmp(found, "\x89HDF\r\n\x1a\n", sizeof found))
            return true;
    }
    return false;
}

hid_t hc_h5_open_file(hc_h5 *h5, const char *path)
{
    struct stat about;
    if (stat(path, &about) || !S_ISREG(about.st_mode)) {
        hc_h5_fail(h5, "there is no such regular file");
        return H5I_INVALID_HID;
    }
    // HDF5 joins all openings of a file by one driver, and fails any whose locking differs from the
    // first one's, so we and the calling program would shut each other out. With nothing to log,
    // this driver is the usual one under another name.
    const hid_t access = hc_h5_file_access(h5);
    H5Pset_fapl_log(access, NULL, 0, 0);
    return hc_h5_keep(h5, H5Fopen(path, H5F_ACC_RDONLY, access));
}

typedef struct {
    hc_h5 *h5;
    H5L_iterate_t visit;
    void *context;
} walk;

static herr_t visit_if_shallow(hid_t file, const char *path, const H5L_info_t *link, void *context)
{
    const walk *walking = context;
    int depth = 0;
    for (const char *c = path; *c; c++) depth += *c == '/';
    if (depth <= MOST_NESTED_GROUPS) return walking->visit(file, path, link, walking->context);
    hc_h5_fail(walking->h5, "its groups are nested more than %d deep", MOST_NESTED_GROUPS);
    return 1;
}

void hc_h5_walk(hc_h5 *h5, hid_t file, H5L_iterate_t visit, void *context)
{
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit_if_shallow, &(walk){h5, visit, context});
}

bool hc_h5_lies_outside(hid_t creation)
{
    return H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
}

double hc_h5_claimed_bytes(hc_h5 *h5, hid_t dataset)
{
    const int mark = h5->open_count;
    hsize_t shape[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(hc_h5_keep(h5, H5Dget_space(dataset)), shape, NULL);
    double bytes = (double)H5Tget_size(hc_h5_keep(h5, H5Dget_type(dataset)));
    for (int d = 0; d < rank; d++) bytes *= (double)shape[d];
    hc_h5_close_to(h5, mark);
    return bytes;
}

bool hc_h5_holds(hid_t group, const char *name)
{
    H5L_info_t link;
    return H5Lexists(group, name, H5P_DEFAULT) > 0 &&
           H5Lget_info(group, name, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD;
}

static bool is_stretch(hc_h5 *h5, hid_t dataset)
{
    const hid_t creation = hc_h5_keep(h5, H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) != H5D_CONTIGUOUS || hc_h5_lies_outside(creation)) return false;
    hsize_t file_bytes = 0;
    H5Fget_filesize(hc_h5_keep(h5, H5Iget_file_id(dataset)), &file_bytes);
    const double bytes = hc_h5_claimed_bytes(h5, dataset);
    return bytes == 0 || (double)H5Dget_offset(dataset) + bytes <= (double)file_bytes;
}

hid_t hc_h5_open_stretch(hc_h5 *h5, hid_t group, const char *name)
{
    if (hc_h5_holds(group, name)) {
        const hid_t dataset = hc_h5_keep(h5, H5Dopen2(group, name, H5P_DEFAULT));
        if (is_stretch(h5, dataset)) return dataset;
    }
    hc_h5_fail(h5, "'%s' is not a plain dataset of this file", name);
    return H5I_INVALID_HID;
}

void hc_h5_read_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, void *value)
{
    const int mark = h5->open_count;
    const hid_t attribute = hc_h5_keep(h5, H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(hc_h5_keep(h5, H5Aget_space(attribute))) != 1)
        hc_h5_fail(h5, "its attribute '%s' is not a single number", name);
    if (!h5->failed) H5Aread(attribute, type, value);
    hc_h5_close_to(h5, mark);
}
