#include "io/h5.h"

#include <assert.h>
#include <stdio.h>

static herr_t note_innermost(unsigned depth, const H5E_error2_t *error, void *context)
{
    hc_h5 *h5 = context;
    if (depth == 0 && error->desc) snprintf(h5->reason, sizeof h5->reason, "%s", error->desc);
    return 0;
}

static herr_t note_failure(hid_t stack, void *context)
{
    hc_h5 *h5 = context;
    if (!h5->failed) H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, h5);
    h5->failed = true;
    return 0;
}

void hc_h5_begin(hc_h5 *h5)
{
    *h5 = (hc_h5){0};
    H5Eget_auto2(H5E_DEFAULT, &h5->callers_handler, &h5->callers_data);
    H5Eset_auto2(H5E_DEFAULT, note_failure, h5);
}

void hc_h5_end(hc_h5 *h5)
{
    hc_h5_close_to(h5, 0);
    H5Eset_auto2(H5E_DEFAULT, h5->callers_handler, h5->callers_data);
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
