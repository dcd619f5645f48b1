// A cell is the code of its shape, and then its points. A polygon gives their number first.
// A polyhedron gives its number of faces, and then each as a polygon without the code.
#include "io/xdmf_cells.h"

#include <string.h>
#include <unistd.h>

#include "io/disk.h"
#include "io/hull.h"

enum { BATCH_ENTRIES = 1 << 20 };

static const uint8_t codes[] = {
    [HC_POLYGON] = 3, [HC_TRIANGLE] = 4, [HC_QUADRILATERAL] = 5, [HC_TETRAHEDRON] = 6,
    [HC_PYRAMID] = 7, [HC_PRISM] = 8,    [HC_HEXAHEDRON] = 9,    [HC_CONVEX_HULL] = 16};

// At worst, a hull has two triangular faces for each corner.
static int64_t most_entries(const hc_shapes *shapes, int64_t cell)
{
    const int64_t corners = shapes->first_corner[cell + 1] - shapes->first_corner[cell];
    return 2 + (shapes->kinds[cell] == HC_CONVEX_HULL ? 8 * corners : corners);
}

int64_t hc_xdmf_cells_bytes(const hc_shapes *shapes)
{
    int64_t entries = 0;
    for (int64_t cell = 0; cell < shapes->cell_count; cell++) entries += most_entries(shapes, cell);
    return entries * (int64_t)sizeof(int64_t);
}

static int64_t *add_points(int64_t *next, const int64_t *points, int64_t count)
{
    memcpy(next, points, (size_t)count * sizeof *points);
    return next + count;
}

// VTK before 9.7 winds a prism the other way, and would find its volume negative.
static int64_t *add_prism(int64_t *next, const int64_t *points)
{
    static const int order[] = {0, 2, 1, 3, 5, 4};
    for (int c = 0; c < 6; c++) *next++ = points[order[c]];
    return next;
}

static int64_t *add_faces(int64_t *next, hc_hull *hull, int64_t cell)
{
    int64_t *face_count = next++;
    *face_count = 0;
    hc_hull_wrap(hull, cell);
    for (int count; (count = hc_hull_next_face(hull)); ++*face_count) {
        *next++ = count;
        next = add_points(next, hull->face, count);
    }
    return next;
}

static int64_t *add_cell(int64_t *next, hc_hull *hull, int64_t cell)
{
    const hc_shapes *shapes = hull->shapes;
    const int64_t first = shapes->first_corner[cell],
                  count = shapes->first_corner[cell + 1] - first;
    *next++ = codes[shapes->kinds[cell]];
    if (shapes->kinds[cell] == HC_CONVEX_HULL) return add_faces(next, hull, cell);
    if (shapes->kinds[cell] == HC_PRISM) return add_prism(next, shapes->corners + first);
    if (shapes->kinds[cell] == HC_POLYGON) *next++ = count;
    return add_points(next, shapes->corners + first, count);
}

static hc_status fill(const hc_path *draft, const char *path, hc_hull *hull, int64_t *count,
                      hc_error *err)
{
    const hc_shapes *shapes = hull->shapes;
    int64_t longest = 0;
    for (int64_t cell = 0; cell < shapes->cell_count; cell++)
        longest = hc_greater(longest, most_entries(shapes, cell));
    int64_t *batch = malloc((size_t)(BATCH_ENTRIES + longest) * sizeof *batch);
    hc_status status = batch ? HC_OK : hc_fail_memory(err);
    for (int64_t cell = 0; !status && cell < shapes->cell_count;) {
        int64_t *next = batch;
        while (cell < shapes->cell_count && next - batch < BATCH_ENTRIES)
            next = add_cell(next, hull, cell++);
        status = hc_draft_write(draft, path, batch, (size_t)(next - batch) * sizeof *batch,
                                *count * (int64_t)sizeof *batch, err);
        *count += next - batch;
    }
    free(batch);
    return status;
}

hc_status hc_xdmf_cells_write(const char *path, const hc_shapes *shapes, int64_t *count,
                              hc_error *err)
{
    *count = 0;
    hc_path draft;
    HC_TRY(hc_draft_create(path, "", 0, 0, &draft, err));
    hc_hull hull;
    hc_status status = hc_hull_create(shapes, &hull, err);
    if (!status) status = fill(&draft, path, &hull, count, err);
    hc_hull_free(&hull);
    if (!status) return hc_draft_publish(&draft, path, err);
    unlink(draft.text);
    return status;
}
