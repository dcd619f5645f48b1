// Reading a snapshot or a probes.h5. These calls are not collective, and need no MPI.
#ifndef HALOCLINE_RESULT_FILE_H
#define HALOCLINE_RESULT_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"
#include "halocline/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Members mean what they do in hc_sim_info and hc_sim_state. Probes have only the first four.
typedef struct hc_result_info {
    const char *path;
    int64_t step;
    int array_count;
    const hc_quantity *arrays;
    bool is_snapshot, is_mesh;
    const char *name, *model_text;
    double time, dt;
    int dim;
    int64_t size[3];
    double origin[3], spacing[3];
    int param_count, scalar_count;
    const hc_named_value *params, *scalars; ///< in the order of their names
} hc_result_info;

/// A probe counts as an array of two axes: its points along x, and its steps along y.
typedef struct hc_result_array {
    hc_quantity quantity;
    hc_precision precision;
    int dim; ///< 1 on a mesh
    int64_t size[3];
    int position_axes; ///< of a probe's points, if they are fixed; otherwise 0
} hc_result_array;

typedef struct hc_result_file hc_result_file;

/// A run's folder stands for its last snapshot. Refuses a foreign file, one of a newer format, and
/// one that draws on other files. The file is not held open, but `path` must go on naming it.
hc_status hc_result_open(const char *path, hc_result_file **file, hc_error *err);

/// Accepts NULL.
void hc_result_close(hc_result_file *file);

/// Valid until the file is closed.
const hc_result_info *hc_result_get_info(const hc_result_file *file);

/// Describe an array, or a component such as "u.x" or "f(7)". The quantity borrows `name`.
hc_status hc_result_find(const hc_result_file *file, const char *name, hc_result_array *array,
                         hc_error *err);

/// Copy a box of it, as hc_sim_gather_box() does, in the array's own precision.
hc_status hc_result_read(const hc_result_file *file, const char *name, const int64_t *lo,
                         const int64_t *hi, void *values, hc_error *err);

/// Copy another dataset, such as "mesh/sites" or "time". It must have `rows` by `columns` values,
/// or one axis if `columns` is 0.
hc_status hc_result_read_table(const hc_result_file *file, const char *name, int64_t rows,
                               int columns, double *values, hc_error *err);

#ifdef __cplusplus
}
#endif

#endif
