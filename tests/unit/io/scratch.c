#include "scratch.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/resource.h>

#include "io/array.h"

hc_comm *comm;
static char folder[] = "scratch-XXXXXX";

static void wait_for_all(void) { hc_comm_reduce_i64(comm, HC_COMM_SUM, &(int64_t){0}, 1); }

int open_scratch(void **state)
{
    (void)state;
    hc_error err;
    assert_ok(hc_comm_startup(&err), err);
    assert_ok(hc_comm_create(NULL, &comm, &err), err);
    if (hc_comm_rank(comm) == 0) assert_non_null(mkdtemp(folder));
    hc_comm_broadcast(comm, 0, folder, sizeof folder);
    return 0;
}

int close_scratch(void **state)
{
    (void)state;
    wait_for_all();
    if (hc_comm_rank(comm) == 0) remove_tree(folder);
    hc_comm_destroy(comm);
    hc_comm_shutdown();
    return 0;
}

const char *scratch_folder(void) { return folder; }

hc_path shared_path(const char *name)
{
    hc_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

hc_path own_path(const char *name)
{
    hc_path path;
    snprintf(path.text, sizeof path.text, "%s/%d-%s", folder, hc_comm_rank(comm), name);
    return path;
}

int count_files(const char *part)
{
    wait_for_all();
    int count = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += strstr(entry->d_name, part) != NULL;
    if (listing) closedir(listing);
    wait_for_all();
    return count;
}

void limit_file_size(int64_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < 0 ? limit.rlim_max : (rlim_t)bytes;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

hc_piece deal_boxes(int dim, const int64_t size[HC_AXES], int element_bytes,
                    hc_box boxes[MAX_BOXES])
{
    hc_piece piece = {dim, {size[0], size[1], size[2]}, element_bytes, boxes, 0};
    const int64_t x[] = {0, size[0] / 5, size[0] / 2, size[0]}, y[] = {0, size[1] / 3, size[1]};
    const int64_t z[] = {0, size[2] / 2, size[2]};
    for (int b = MAX_BOXES - 1; b >= 0; b--) {
        const int owner = b % 5 % hc_comm_size(comm), i = b % 3, j = b / 3 % 2, k = b / 6;
        if ((owner == 1 ? 0 : owner) == hc_comm_rank(comm))
            boxes[piece.box_count++] = (hc_box){{x[i], y[j], z[k]}, {x[i + 1], y[j + 1], z[k + 1]}};
    }
    return piece;
}

void *numbered_values(const hc_piece *piece, double scale)
{
    const int per_cell = hc_values_per_cell(piece);
    void *values = calloc((size_t)(hc_piece_cells(piece) * per_cell) + 1, sizeof(double));
    int64_t next = 0;
    for (const hc_box *box = piece->boxes; box < piece->boxes + piece->box_count; box++)
        for (int64_t k = box->lo[2]; k < box->hi[2]; k++)
            for (int64_t j = box->lo[1]; j < box->hi[1]; j++)
                for (int64_t i = box->lo[0] * per_cell; i < box->hi[0] * per_cell; i++) {
                    const int64_t index = i + per_cell * piece->size[0] * (j + piece->size[1] * k);
                    if (piece->element_bytes == 4)
                        ((float *)values)[next++] = (float)(scale * (double)index);
                    else
                        ((double *)values)[next++] = scale * (double)index;
                }
    return values;
}

void assert_reads_numbered(const char *path, const char *dataset, const hc_piece *piece,
                           double scale)
{
    void *expected = numbered_values(piece, scale), *read = numbered_values(piece, -7);
    hc_error err;
    assert_ok(hc_array_read(path, dataset, "u", piece, read, &err), err);
    assert_memory_equal(read, expected, (size_t)(hc_piece_cells(piece) * hc_bytes_per_cell(piece)));
    free(expected);
    free(read);
}
