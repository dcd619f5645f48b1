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

bool hc_h5_holds(hid_t group, const char *name)
{
    H5L_info_t link;
    return H5Lexists(group, name, H5P_DEFAULT) > 0 &&
           H5Lget_info(group, name, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD;
}

hid_t hc_h5_open_stretch(hc_h5 *h5, hid_t group, const char *name)
{
    if (hc_h5_holds(group, name)) {
        const hid_t dataset = hc_h5_keep(h5, H5Dopen2(group, name, H5P_DEFAULT));
        const hid_t creation = hc_h5_keep(h5, H5Dget_create_plist(dataset));
        if (H5Pget_layout(creation) == H5D_CONTIGUOUS && !H5Pget_external_count(creation))
            return dataset;
    }
    if (!h5->failed)
        snprintf(h5->reason, sizeof h5->reason, "'%s' is not a plain dataset of this file", name);
    h5->failed = true;
    return H5I_INVALID_HID;
}

void hc_h5_read_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, void *value)
{
    const int mark = h5->open_count;
    const hid_t attribute = hc_h5_keep(h5, H5Aopen(object, name, H5P_DEFAULT));
    h5->failed |= H5Sget_simple_extent_npoints(hc_h5_keep(h5, H5Aget_space(attribute))) != 1;
    if (!h5->failed) H5Aread(attribute, type, value);
    hc_h5_close_to(h5, mark);
}
