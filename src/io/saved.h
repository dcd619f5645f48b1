// What a snapshot or a probes.h5 holds, and reading it back in slabs. Not collective.
#pragma once

#include "io/array.h"
#include "io/disk.h"
#include "io/grid.h"
#include "io/slab.h"

/// A probe counts as an array of two axes: its points across, and its steps.
typedef struct {
    hc_quantity quantity; ///< its name is also its path in the file
    int dim, element_bytes;
    int64_t size[HC_AXES];
    int position_axes; ///< of a probe's points, if they are fixed; otherwise 0
    uint64_t address;  ///< in the file, where arrays lie in the order of the model
} hc_saved_array;

typedef struct {
    hc_path path;
    bool is_snapshot;
    hc_saved_array *arrays;
    int array_count;
    int64_t step; ///< the steps that were done
    int64_t rows; ///< of probes: the last so many of those steps

    // Of a snapshot.
    char model_name[NAME_MAX + 1];
    double time, dt;
    int plotted; ///< the array that the run drew
    bool is_mesh;
    int dim;
    int64_t size[HC_AXES];                    ///< a mesh's cells count as one row
    double origin[HC_AXES], spacing[HC_AXES]; ///< a mesh's box counts as one cell; 0 if it has none
    bool has_polyhedra;
} hc_saved;

/// Refuses a file of a newer format, a damaged or foreign one, and one that draws on other files.
/// The caller frees `saved`, even after a failure.
hc_status hc_saved_survey(const char *path, hc_saved *saved, hc_error *err);

void hc_saved_free(hc_saved *saved);

#define hc_fail_damaged(err, saved, format, ...) \
    hc_fail(err, HC_INVALID, "%s is damaged: " format, (saved)->path.text, __VA_ARGS__)

/// NULL if there is none of that name.
const hc_saved_array *hc_saved_find(const hc_saved *saved, const char *name);

enum { HC_WHOLE = -1 };

/// An array, or one component of it.
typedef struct {
    const hc_saved_array *array;
    int component; ///< or HC_WHOLE
} hc_saved_part;

/// `name` is as in "u", "u.x" or "u(4)". A failure lists the names that there are.
hc_status hc_saved_select(const hc_saved *saved, const char *name, hc_saved_part *part,
                          hc_error *err);

/// The caller frees it. NULL if memory ran out.
char *hc_saved_part_name(hc_saved_part part);

/// As in the file, in NumPy order. Returns the number of axes.
int hc_saved_shape(const hc_saved_array *array, int64_t shape[HC_AXES + 1]);

static inline hc_box hc_saved_box(const hc_saved_array *array)
{
    return (hc_box){.hi = {array->size[0], array->size[1], array->size[2]}};
}

/// Reads a whole dataset of `rows` by `columns`, or of one axis if `columns` is 0.
/// The caller frees `*values`, even after a failure.
hc_status hc_saved_table(const hc_saved *saved, const char *name, int64_t rows, int columns,
                         double **values, hc_error *err);

/// Goes through a box of an array in bounded memory. It must stay in place until closed.
typedef struct {
    hc_piece piece; ///< the current slab, as doubles; no tuple if a component was selected
    double *values;

    hc_array *array;
    int component;
    hc_box box;
    hc_piece stored;
    hc_slab slab;
    hc_status status;
    hc_error *err;
} hc_reader;

void hc_reader_open(hc_reader *reader, const hc_saved *saved, hc_saved_part part, hc_box box,
                    hc_error *err);

/// Reads the next slab. False at the end, and after a failure.
bool hc_reader_next(hc_reader *reader);

/// Tells whether all went well.
hc_status hc_reader_close(hc_reader *reader);
