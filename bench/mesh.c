// Time conjugate gradients and the Laplacian on a Voronoi mesh, and write out the same problem for
// other solvers. bench/mesh.py runs this, and those.
//
//     build/bench/bench_mesh cpu|cuda SIDE jittered|random FOLDER
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <halocline/halocline.h>

#include "domain/hilbert.h"

enum { STEPS = 100 };

static const char model[] = "use fv, cg\n"
                            "mesh \"jittered\" over 1, 1, 1\n"
                            "boundary periodic\n"
                            "let wave = sin(2 * pi * x) * sin(2 * pi * y) * sin(2 * pi * z)\n"
                            "let f = wave - mean(wave)\n"
                            "field p = 0\n"
                            "scalar count = cg(p, minus_laplace, f, 1e-6)\n"
                            "step { p += 1e-12 * laplace(p) }\n"
                            "monitor iterations = count\n"
                            "monitor size = rms(p)\n"
                            "let site, count_of_sides = (x, y, z), faces(1)\n"
                            "let weight, other = area / distance, i[across]\n"
                            "output site, count_of_sides, weight, other, volume, f\n";

static hc_error err;

static void check(hc_status status)
{
    if (!status) return;
    fprintf(stderr, "%s\n", err.message);
    exit(1);
}

static void save(const char *folder, const char *name, const void *values, size_t bytes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    if (file && fwrite(values, 1, bytes, file) == bytes && !fclose(file)) return;
    perror(path);
    exit(1);
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) abort();
    return memory;
}

// The others get the same order of cells, which is worth several times the speed to them too.
static void save_problem(hc_sim *sim, const char *folder)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const size_t cells = (size_t)info->size[0];
    double *values = allocate((size_t)info->sides * sizeof *values);
    int64_t *order = allocate(cells * sizeof *order);
    for (int a = info->field_count; a < info->array_count; a++) {
        const hc_quantity *array = &info->arrays[a];
        check(hc_sim_gather(sim, array->name, values, &err));
        if (array->is_tuple)
            check(hc_hilbert_order(3, (const double(*)[3])values, info->size[0], order, &err));
        else
            save(folder, array->name, values,
                 (array->at_faces ? (size_t)info->sides : cells) * sizeof *values);
    }
    save(folder, "order", order, cells * sizeof *order);
    free(values);
    free(order);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: bench_mesh cpu|cuda SIDE jittered|random FOLDER\n", stderr);
        return 1;
    }
    const int64_t side = strtol(argv[2], NULL, 10);
    const hc_options options = {.model_text = model,
                                .size = {side, side, side},
                                .backend = strcmp(argv[1], "cuda") ? HC_CPU : HC_CUDA,
                                .mesh = argv[3]};
    hc_sim *sim;
    check(hc_init(&err));
    check(hc_sim_create(&options, &sim, &err));
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    printf("{\"device\": \"%s\", \"iterations\": %.0f, \"rms\": %.17g, "
           "\"solving\": %g, \"building\": %g, ",
           info->device, state->monitors[0], state->monitors[1], state->start_seconds,
           state->mesh_seconds);

    check(hc_sim_advance(sim, 2, &err));
    const double before = state->seconds;
    check(hc_sim_advance(sim, STEPS, &err));
    printf("\"laplacian\": %g, \"bytes\": %.0f}\n", (state->seconds - before) / STEPS,
           (double)info->bytes_per_update * (double)info->size[0]);
    save_problem(sim, argv[4]);
    hc_sim_destroy(sim);
    hc_finalize();
    return 0;
}
