// A cell is the code of its shape, and then its points. A polygon gives their number first.
// A polyhedron gives its number of faces, and then each as a polygon without the code.
#include "io/xdmf_cells.h"

#include <unistd.h>

#include "io/mesh_tables.h"

enum { BATCH_ENTRIES = 1 << 18 };

static const uint8_t codes[] = {
    [HC_POLYGON] = 3, [HC_TRIANGLE] = 4, [HC_QUADRILATERAL] = 5, [HC_TETRAHEDRON] = 6,
    [HC_PYRAMID] = 7, [HC_PRISM] = 8,    [HC_HEXAHEDRON] = 9,    [HC_POLYHEDRON] = 16};

int64_t hc_xdmf_cells_entries(const hc_shapes *shapes)
{
    const int64_t cells = shapes->cell_count, faces = shapes->face_count;
    if (faces) return 2 * cells + faces + shapes->first_face_corner[faces];
    int64_t entries = cells + shapes->first_corner[cells];
    for (int64_t cell = 0; cell < cells; cell++) entries += shapes->kinds[cell] == HC_POLYGON;
    return entries;
}

int64_t hc_xdmf_cells_bytes(const hc_shapes *shapes)
{
    return hc_xdmf_cells_entries(shapes) * hc_table_value_bytes(hc_index_kind(shapes));
}

typedef struct {
    const hc_path *draft;
    const char *path;
    hc_mesh_table table; ///< of the entries that wait in `batch`
    int64_t *batch;
    hc_status status;
    hc_error *err;
} list;

static void flush(list *cells)
{
    if (!cells->status)
        cells->status = hc_mesh_table_write(&cells->table, cells->draft, cells->path, cells->err);
    cells->table.offset += hc_mesh_table_bytes(&cells->table);
    cells->table.rows = 0;
}

static void add(list *cells, int64_t entry)
{
    if (cells->table.rows == BATCH_ENTRIES) flush(cells);
    cells->batch[cells->table.rows++] = entry;
}

// VTK before 9.7 winds a prism the other way, and would find its volume negative.
static void add_prism(list *cells, const int64_t *points)
{
    static const int order[] = {0, 2, 1, 3, 5, 4};
    for (int c = 0; c < 6; c++) add(cells, points[order[c]]);
}

static void add_faces(list *cells, const hc_shapes *shapes, int64_t cell)
{
    const int64_t first = shapes->first_face[cell], end = shapes->first_face[cell + 1];
    add(cells, end - first);
    for (int64_t f = first; f < end; f++) {
        const int64_t *span = &shapes->first_face_corner[shapes->faces[f]];
        add(cells, span[1] - span[0]);
        for (int64_t c = span[0]; c < span[1]; c++) add(cells, shapes->face_corners[c]);
    }
}

static void add_cell(list *cells, const hc_shapes *shapes, int64_t cell)
{
    const int64_t first = shapes->first_corner[cell], end = shapes->first_corner[cell + 1];
    const hc_cell_shape kind = shapes->kinds[cell];
    add(cells, codes[kind]);
    if (kind == HC_POLYGON) add(cells, end - first);
    if (kind == HC_POLYHEDRON)
        add_faces(cells, shapes, cell);
    else if (kind == HC_PRISM)
        add_prism(cells, shapes->corners + first);
    else
        for (int64_t c = first; c < end; c++) add(cells, shapes->corners[c]);
}

static hc_status fill(const hc_path *draft, const char *path, const hc_shapes *shapes,
                      hc_error *err)
{
    int64_t *batch = malloc(BATCH_ENTRIES * sizeof *batch);
    if (!batch) return hc_fail_memory(err);
    list cells = {draft, path, {.kind = hc_index_kind(shapes), .values = batch}, batch, .err = err};
    for (int64_t cell = 0; !cells.status && cell < shapes->cell_count; cell++)
        add_cell(&cells, shapes, cell);
    flush(&cells);
    free(batch);
    return cells.status;
}

hc_status hc_xdmf_cells_write(const char *path, const hc_shapes *shapes, hc_error *err)
{
    hc_path draft;
    HC_TRY(hc_draft_create(path, "", 0, 0, &draft, err));
    const hc_status status = fill(&draft, path, shapes, err);
    if (!status) return hc_draft_publish(&draft, path, err);
    unlink(draft.text);
    return status;
}
