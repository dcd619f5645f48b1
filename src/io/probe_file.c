#include "io/probe_file.h"

#include <string.h>

#include "io/checksum.h"
#include "io/h5_draft.h"

#define TIMES "time"
#define POSITIONS "positions"

hc_status hc_probes_check_count(int count, hc_error *err)
{
    if (count > HC_MAX_PROBES)
        return hc_fail(err, HC_INVALID,
                       HC_PROBES_NAME " holds at most %d probes; give each probe many points",
                       HC_MAX_PROBES);
    return HC_OK;
}

hc_status hc_probes_check_name(const char *name, hc_error *err)
{
    if (!strcmp(name, TIMES) || !strcmp(name, POSITIONS))
        return hc_fail(err, HC_INVALID,
                       HC_PROBES_NAME " keeps the name '%s' for itself; rename that probe", name);
    return HC_OK;
}

static const char *name_of(const hc_probe_set *set, int track)
{
    return track ? set->probes[track - 1].quantity.name : TIMES;
}

int64_t hc_track_bytes(const hc_probe_set *set, int track)
{
    if (!track) return sizeof(double);
    const hc_probe *probe = &set->probes[track - 1];
    return probe->points * probe->quantity.components * (int64_t)sizeof(double);
}

int64_t hc_probe_row_bytes(const hc_probe_set *set)
{
    int64_t bytes = 0;
    for (int track = 0; track <= set->count; track++) bytes += hc_track_bytes(set, track);
    return bytes;
}

static int64_t positions_bytes(const hc_probe_set *set, const hc_probe *probe)
{
    return probe->positions ? probe->points * set->dim * (int64_t)sizeof(double) : 0;
}

// Tells whether a later run has the same points.
static uint64_t checksum_of_positions(const hc_probe_set *set)
{
    uint64_t sum = 0;
    int64_t offset = 0;
    for (const hc_probe *probe = set->probes; probe < set->probes + set->count; probe++) {
        const int64_t bytes = positions_bytes(set, probe);
        if (bytes) sum += hc_checksum_bytes(probe->positions, (size_t)bytes, offset);
        offset += bytes;
    }
    return sum;
}

// Returns the bytes that this may take.
static int64_t add_positions(hc_h5 *h5, hid_t file, const hc_probe_set *set)
{
    const hid_t group = hc_h5_add_group(h5, file, POSITIONS);
    hc_h5_add_attribute(h5, group, "checksum", H5T_NATIVE_UINT64, 0,
                        &(uint64_t){checksum_of_positions(set)});
    int64_t bytes = 0;
    for (const hc_probe *probe = set->probes; probe < set->probes + set->count; probe++) {
        if (!probe->positions) continue;
        hc_h5_add_dataset(h5, group, probe->quantity.name, H5T_NATIVE_DOUBLE, 2,
                          (hsize_t[]){(hsize_t)probe->points, (hsize_t)set->dim}, probe->positions);
        bytes += hc_h5_dataset_bytes(probe->quantity.name, positions_bytes(set, probe));
    }
    return bytes;
}

static void place_tracks(hc_h5 *h5, hid_t file, const hc_probe_set *set, hc_probe_layout *layout)
{
    const hsize_t rows = (hsize_t)layout->rows;
    layout->offsets[0] = hc_h5_place(h5, file, TIMES, H5T_NATIVE_DOUBLE, 1, &rows);
    for (int p = 0; p < set->count; p++) {
        const hc_quantity *quantity = &set->probes[p].quantity;
        const hsize_t shape[] = {rows, (hsize_t)set->probes[p].points,
                                 (hsize_t)quantity->components};
        layout->offsets[p + 1] =
            hc_h5_place(h5, file, quantity->name, H5T_NATIVE_DOUBLE, 2 + quantity->is_tuple, shape);
    }
}

hc_status hc_probe_file_create(const char *path, const hc_probe_set *set, hc_probe_layout *layout,
                               hc_path *name, hc_error *err)
{
    int64_t records = HC_H5_FILE_BYTES / 4;
    for (int p = 0; p < set->count; p++) records += hc_h5_dataset_bytes(name_of(set, p + 1), 0);
    hc_h5_draft draft;
    hc_h5_draft_begin(&draft, path);
    hc_h5_add_attribute(&draft.h5, draft.file, "first_step", H5T_NATIVE_INT64, 0,
                        &layout->first_step);
    const int64_t reserved = HC_H5_FILE_BYTES + add_positions(&draft.h5, draft.file, set) + records;
    hc_status status =
        hc_check_file_size(path, reserved + layout->rows * hc_probe_row_bytes(set), err);
    if (!status) status = hc_h5_draft_save(&draft, reserved, records, err);
    if (!status) place_tracks(&draft.h5, draft.file, set, layout);
    return hc_h5_draft_end(&draft, status, name, err);
}

static bool find_tracks(hc_h5 *h5, hid_t file, const hc_probe_set *set, hc_probe_layout *layout)
{
    const int mark = h5->open_count;
    for (int track = 0; track <= set->count; track++) {
        const hid_t dataset = hc_h5_open_stretch(h5, file, name_of(set, track));
        const int64_t rows = (int64_t)(H5Dget_storage_size(dataset) / hc_track_bytes(set, track));
        if (!track) layout->rows = rows;
        layout->offsets[track] = (int64_t)H5Dget_offset(dataset);
        hc_h5_close_to(h5, mark);
        if (rows != layout->rows) return false;
    }
    return true;
}

bool hc_probe_file_inspect(const char *path, const hc_probe_set *set, hc_probe_layout *layout)
{
    hc_h5 h5;
    hc_h5_begin(&h5);
    const hid_t file = hc_h5_open_file(&h5, path);
    bool fits = hc_h5_holds(file, POSITIONS) && find_tracks(&h5, file, set, layout);
    if (fits) {
        uint64_t sum = 0;
        const hid_t positions = hc_h5_keep(&h5, H5Gopen2(file, POSITIONS, H5P_DEFAULT));
        hc_h5_read_attribute(&h5, positions, "checksum", H5T_NATIVE_UINT64, &sum);
        hc_h5_read_attribute(&h5, file, "first_step", H5T_NATIVE_INT64, &layout->first_step);
        fits = sum == checksum_of_positions(set) && layout->first_step >= 0;
    }
    hc_h5_end(&h5);
    return fits && !h5.failed;
}
