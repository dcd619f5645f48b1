#include "io/checkpoint.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "io/h5_draft.h"

enum { GROUP_BYTES = 4096 };

// The facts lie in the checkpoint's group itself, and each other list in a group within it.
// clang-format off
#define SECTION(name) {#name, offsetof(hc_checkpoint, name)}
#define RARE_SECTION(name) {#name, offsetof(hc_checkpoint, name), true}
// clang-format on
static const struct {
    const char *name;
    size_t offset;
    bool is_rare; // and left out when it is empty
} sections[] = {SECTION(libraries), SECTION(params),    SECTION(scalars),  SECTION(monitors),
                SECTION(kept),      SECTION(options),   SECTION(settings), SECTION(loads),
                SECTION(inputs),    RARE_SECTION(first)};
enum { SECTIONS = sizeof sections / sizeof *sections };

static hc_values *section_of(const hc_checkpoint *checkpoint, int section)
{
    return (hc_values *)((const char *)checkpoint + sections[section].offset);
}

// Writing

static int64_t values_bytes(const hc_values *values)
{
    int64_t bytes = GROUP_BYTES;
    for (int v = 0; v < values->count; v++) {
        const hc_named_value *value = &values->items[v];
        bytes += hc_h5_dataset_bytes(value->name, value->text ? (int64_t)strlen(value->text) : 0);
    }
    return bytes;
}

int64_t hc_checkpoint_bytes(const hc_checkpoint *checkpoint)
{
    int64_t bytes = values_bytes(&checkpoint->facts);
    for (int s = 0; s < SECTIONS; s++) bytes += values_bytes(section_of(checkpoint, s));
    return bytes;
}

// As datasets, since an attribute holds only 64 KiB.
static void add_values(hc_h5 *h5, hid_t group, const hc_values *values)
{
    const int mark = h5->open_count;
    for (int v = 0; v < values->count; v++) {
        const hc_named_value *value = &values->items[v];
        const hid_t type =
            value->text ? hc_h5_text_type(h5, value->text, H5T_CSET_UTF8) : H5T_NATIVE_DOUBLE;
        hc_h5_add_dataset(h5, group, value->name, type, 0, NULL,
                          value->text ? (const void *)value->text : &value->number);
        hc_h5_close_to(h5, mark);
    }
}

void hc_checkpoint_add(hc_h5 *h5, hid_t file, const hc_checkpoint *checkpoint)
{
    hc_h5_add_attribute(h5, file, "format_version", H5T_NATIVE_INT, 0, &(int){HC_SNAPSHOT_VERSION});
    hc_h5_add_attribute(h5, file, "step", H5T_NATIVE_INT64, 0, &checkpoint->step);
    hc_h5_add_attribute(h5, file, "time", H5T_NATIVE_DOUBLE, 0, &checkpoint->time);
    hc_h5_add_attribute(h5, file, "dt", H5T_NATIVE_DOUBLE, 0, &checkpoint->dt);
    const hid_t group = hc_h5_add_group(h5, file, HC_CHECKPOINT_GROUP);
    add_values(h5, group, &checkpoint->facts);
    const int mark = h5->open_count;
    for (int s = 0; s < SECTIONS; s++) {
        if (sections[s].is_rare && !section_of(checkpoint, s)->count) continue;
        add_values(h5, hc_h5_add_group(h5, group, sections[s].name), section_of(checkpoint, s));
        hc_h5_close_to(h5, mark);
    }
}

// Reading

hc_status hc_check_snapshot_version(const char *path, int64_t version, hc_error *err)
{
    if (version <= HC_SNAPSHOT_VERSION) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s has format version %" PRId64 ", but Halocline " HC_VERSION
                   " reads only up to version %d; use a newer Halocline",
                   path, version, HC_SNAPSHOT_VERSION);
}

static hid_t open_group(hc_h5 *h5, hid_t parent, const char *name)
{
    if (!hc_h5_holds(parent, name)) return H5I_INVALID_HID;
    return hc_h5_keep(h5, H5Gopen2(parent, name, H5P_DEFAULT));
}

static bool is_single(hc_h5 *h5, hid_t dataset)
{
    return H5Sget_simple_extent_npoints(hc_h5_keep(h5, H5Dget_space(dataset))) == 1;
}

typedef struct {
    hc_h5 h5;
    hc_arena *arena;
    hc_values *values; // of the group that is being read
    hc_status status;
    hc_error *err;
} reader;

// Catches by itself, as a jump must not pass through HDF5.
static hc_status read_value(reader *r, hid_t group, const char *name)
{
    HC_CATCH(r->arena, r->err);
    const hid_t dataset = hc_h5_open_stretch(&r->h5, group, name);
    if (!is_single(&r->h5, dataset)) return HC_OK;
    const hid_t type = hc_h5_keep(&r->h5, H5Dget_type(dataset));
    hc_named_value value = {hc_arena_format(r->arena, "%s", name)};
    if (H5Tget_class(type) == H5T_FLOAT) {
        H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value.number);
    } else if (H5Tget_class(type) == H5T_STRING && !H5Tis_variable_str(type)) {
        char *text = HC_NEW(r->arena, char, H5Tget_size(type) + 1);
        H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
        value.text = text;
    } else {
        return HC_OK;
    }
    hc_values_put(r->arena, r->values, value);
    return HC_OK;
}

static herr_t read_link(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    reader *r = context;
    if (link->type != H5L_TYPE_HARD || strchr(name, '/')) return 0;
    const int mark = r->h5.open_count;
    if (H5Iget_type(hc_h5_keep(&r->h5, H5Oopen(group, name, H5P_DEFAULT))) == H5I_DATASET)
        r->status = read_value(r, group, name);
    hc_h5_close_to(&r->h5, mark);
    return r->status || r->h5.failed;
}

static void read_values(reader *r, hid_t group, hc_values *values)
{
    r->values = values;
    if (!r->status) H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, read_link, r);
}

hc_status hc_checkpoint_read(const char *path, hc_arena *arena, hc_checkpoint *checkpoint,
                             hc_error *err)
{
    *checkpoint = (hc_checkpoint){0};
    reader r = {.arena = arena, .err = err};
    hc_h5 *h5 = &r.h5;
    hc_h5_begin(h5);
    const hid_t file = hc_h5_open_file(h5, path), group = open_group(h5, file, HC_CHECKPOINT_GROUP);
    hc_h5_read_attribute(h5, file, "step", H5T_NATIVE_INT64, &checkpoint->step);
    hc_h5_read_attribute(h5, file, "time", H5T_NATIVE_DOUBLE, &checkpoint->time);
    hc_h5_read_attribute(h5, file, "dt", H5T_NATIVE_DOUBLE, &checkpoint->dt);
    read_values(&r, group, &checkpoint->facts);
    for (int s = 0; s < SECTIONS; s++)
        if (!sections[s].is_rare || hc_h5_holds(group, sections[s].name))
            read_values(&r, open_group(h5, group, sections[s].name), section_of(checkpoint, s));
    hc_h5_end(h5);
    HC_TRY(r.status);
    return h5->failed ? hc_fail(err, HC_INVALID, "cannot read %s: %s", path, h5->reason) : HC_OK;
}

bool hc_checkpoint_read_label(const char *path, hc_snapshot_label *label)
{
    *label = (hc_snapshot_label){0};
    hc_h5 h5;
    hc_h5_begin(&h5);
    const hid_t file = hc_h5_open_file(&h5, path);
    hc_h5_read_attribute(&h5, file, "format_version", H5T_NATIVE_INT64, &label->version);
    hc_h5_read_attribute(&h5, file, "step", H5T_NATIVE_INT64, &label->step);
    hc_h5_read_attribute(&h5, file, "time", H5T_NATIVE_DOUBLE, &label->time);
    const hid_t seal =
        hc_h5_open_stretch(&h5, open_group(&h5, file, HC_CHECKPOINT_GROUP), HC_SEAL_NAME);
    const bool is_whole = is_single(&h5, seal) && H5Dread(seal, H5T_NATIVE_UINT64, H5S_ALL, H5S_ALL,
                                                          H5P_DEFAULT, &label->seal) >= 0;
    label->seal_offset = (int64_t)H5Dget_offset(seal);
    hc_h5_end(&h5);
    return is_whole && !h5.failed && label->seal_offset > 0 && isfinite(label->time);
}
