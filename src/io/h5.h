// What reading and writing HDF5 have in common: keeping the library quiet, and closing its objects.
#pragma once

#include <hdf5.h>
#include <stdbool.h>

/// A stretch of HDF5 calls. HDF5 accepts the invalid identifier that a failed call returns, and
/// fails in turn, so a caller may make all of its calls and look at `failed` once.
typedef struct {
    bool failed;
    char reason[256]; ///< HDF5's own words for the first failure
    hid_t open[32];
    int open_count;
    H5E_auto2_t callers_handler;
    void *callers_data;
} hc_h5;

/// Until hc_h5_end(), HDF5 reports its errors to `h5`, which must stay in place, and prints none.
void hc_h5_begin(hc_h5 *h5);

/// Closes all that was kept, and gives the program its error handler back.
void hc_h5_end(hc_h5 *h5);

/// Returns `id`, having noted that it is to be closed.
hid_t hc_h5_keep(hc_h5 *h5, hid_t id);

/// Closes what was kept since `open_count` was `mark`, the latest first.
void hc_h5_close_to(hc_h5 *h5, int mark);

/// File access properties, kept in `h5`.
hid_t hc_h5_file_access(hc_h5 *h5);

/// Whether `group` itself holds an object so named, and not a link that may lead to another file.
bool hc_h5_holds(hid_t group, const char *name);

/// Such a dataset, kept in `h5`, if its values lie in one stretch of this file; else it has failed.
hid_t hc_h5_open_stretch(hc_h5 *h5, hid_t group, const char *name);

/// Reads an attribute that is a single number.
void hc_h5_read_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, void *value);
