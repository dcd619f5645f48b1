// What reading and writing HDF5 have in common: sharing the library with the program that calls us,
// closing its objects, and opening files that may come from anyone.
#pragma once

#include <hdf5.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/// A stretch of HDF5 calls. HDF5 accepts the invalid identifier that a failed call returns, and
/// fails in turn, so a caller may make all of its calls and look at `failed` once.
typedef struct {
    bool failed;
    char reason[256]; ///< HDF5's own words for the first failure
    hid_t open[32];
    int open_count;
    struct {
        unsigned is_new_style, plugins;
        H5E_auto2_t handler;
#ifndef H5_NO_DEPRECATED_SYMBOLS
        H5E_auto1_t old_handler;
#endif
        void *data;
    } callers; ///< settings, to be given back
} hc_h5;

/// Until hc_h5_end(), HDF5 reports its errors to `h5`, which must stay in place, prints none and
/// loads no plugin. Stretches may nest. Those of other threads wait, as few builds are thread-safe.
void hc_h5_begin(hc_h5 *h5);

/// Closes all that was kept, and gives the program its settings back.
void hc_h5_end(hc_h5 *h5);

/// A failure that we find ourselves. Only the first counts.
void hc_h5_fail(hc_h5 *h5, const char *format, ...) HC_PRINTF(2, 3);

/// Returns `id`, having noted that it is to be closed.
hid_t hc_h5_keep(hc_h5 *h5, hid_t id);

/// Closes what was kept since `open_count` was `mark`, the latest first.
void hc_h5_close_to(hc_h5 *h5, int mark);

/// File access properties, kept in `h5`.
hid_t hc_h5_file_access(hc_h5 *h5);

/// Whether a file of so many `bytes` has HDF5's signature. Needs no stretch.
bool hc_h5_recognise(FILE *file, int64_t bytes);

/// Opens a regular file for reading, and keeps it in `h5`.
hid_t hc_h5_open_file(hc_h5 *h5, const char *path);

/// Visits each link of a file, but follows only those that are hard.
void hc_h5_walk(hc_h5 *h5, hid_t file, H5L_iterate_t visit, void *context);

/// Whether a dataset with these `creation` properties has its values in other files.
bool hc_h5_lies_outside(hid_t creation);

/// What a dataset's values take once they are unpacked. It must not lie outside.
double hc_h5_claimed_bytes(hc_h5 *h5, hid_t dataset);

/// Whether `group` itself holds an object so named, and not a link that may lead to another file.
bool hc_h5_holds(hid_t group, const char *name);

/// Such a dataset, kept in `h5`, if its values lie in one stretch of this file; else it has failed.
hid_t hc_h5_open_stretch(hc_h5 *h5, hid_t group, const char *name);

/// Reads an attribute that is a single number.
void hc_h5_read_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, void *value);
