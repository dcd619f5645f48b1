// Making an HDF5 file whose large datasets others will fill in place. Not collective.
//
// HDF5 copes badly with a write that fails: it cannot close the file, and may crash at exit. So
// what is small is built in memory, and written by us into a file with room set aside. Only then
// does HDF5 open the file, to give the large datasets their places.
#pragma once

#include "io/disk.h"
#include "io/h5.h"

/// A generous allowance for HDF5's own records in a file with a few groups.
enum { HC_H5_FILE_BYTES = 32768 };

/// No less than a dataset adds to a file.
int64_t hc_h5_dataset_bytes(const char *name, int64_t content);

/// Must stay in place.
typedef struct {
    hc_h5 h5;
    hid_t file;
    const char *path; ///< what the draft is to become
    hc_path draft;    ///< empty until it is saved
    void *image;      ///< the file while it is in memory
    size_t image_bytes;
} hc_h5_draft;

/// Starts `file` in memory.
void hc_h5_draft_begin(hc_h5_draft *draft, const char *path);

/// Moves `file` to the disk, where `reserved` bytes are set aside. If those will not hold the
/// datasets that are yet to be placed, `records` of them are kept for HDF5's records of these.
hc_status hc_h5_draft_save(hc_h5_draft *draft, int64_t reserved, int64_t records, hc_error *err);

/// Closes the file, and gives its name. If `status` or HDF5 has failed, nothing is left behind.
hc_status hc_h5_draft_end(hc_h5_draft *draft, hc_status status, hc_path *name, hc_error *err);

/// Kept in `h5`, as is the next.
hid_t hc_h5_add_group(hc_h5 *h5, hid_t parent, const char *name);

/// Exactly as long as the text, since VTK before 9.5 takes a final NUL for part of it.
hid_t hc_h5_text_type(hc_h5 *h5, const char *text, H5T_cset_t encoding);

/// A `count` of 0 makes a scalar.
void hc_h5_add_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, hsize_t count,
                         const void *values);

/// Before the file is saved.
void hc_h5_add_dataset(hc_h5 *h5, hid_t group, const char *name, hid_t type, int rank,
                       const hsize_t *shape, const void *values);

/// After it is saved. Returns the offset of the dataset's values, which is a multiple of 8.
int64_t hc_h5_place(hc_h5 *h5, hid_t group, const char *name, hid_t type, int rank,
                    const hsize_t *shape);
