// The faces of convex cells, however flat or crowded their corners are.
#include "testing.h"

#include <math.h>

#include "io/hull.h"

enum { MOST = 200 };

typedef struct {
    int face_count;
    double volume;
} surface;

static double uniform(void) { return rand() / (double)RAND_MAX; }

static double triple_product(const double *a, const double *b, const double *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// Shuffles the corners, and fails unless each edge is passed as often one way as the other.
static surface surface_of(double (*points)[HC_AXES], int count)
{
    int64_t corners[MOST] = {0};
    for (int c = 0; c < count; c++) {
        const int other = rand() % (c + 1);
        corners[c] = corners[other];
        corners[other] = c;
    }
    const hc_shapes shapes = {3, 1, count, points, (int64_t[]){0, count}, corners};
    hc_hull hull;
    hc_error err;
    assert_ok(hc_hull_create(&shapes, &hull, &err), err);
    hc_hull_wrap(&hull, 0);

    surface found = {0};
    char passes[MOST][MOST] = {{0}};
    for (int n; (n = hc_hull_next_face(&hull)); found.face_count++)
        for (int c = 0; c < n; c++) {
            const int64_t from = hull.face[c], to = hull.face[(c + 1) % n];
            passes[from][to]++;
            found.volume += triple_product(points[hull.face[0]], points[from], points[to]) / 6;
        }
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++) assert_int_equal(passes[a][b], passes[b][a]);
    hc_hull_free(&hull);
    return found;
}

static void turn_at_random(double (*points)[HC_AXES], int count)
{
    for (int u = 0; u < HC_AXES; u++) {
        const int v = (u + 1) % HC_AXES;
        const double angle = 2 * M_PI * uniform(), c = cos(angle), s = sin(angle);
        for (int p = 0; p < count; p++) {
            const double x = points[p][u], y = points[p][v];
            points[p][u] = c * x - s * y;
            points[p][v] = s * x + c * y;
        }
    }
}

static void a_prism_has_whole_faces_at_any_angle(void **state)
{
    (void)state;
    for (int sides = 3; sides <= MOST / 2; sides++) {
        double points[MOST][HC_AXES];
        for (int p = 0; p < 2 * sides; p++) {
            const double angle = 2 * M_PI * (p % sides) / sides;
            memcpy(points[p], (double[]){cos(angle), sin(angle), p < sides}, sizeof *points);
        }
        if (sides % 3) turn_at_random(points, 2 * sides);
        const surface found = surface_of(points, 2 * sides);
        assert_int_equal(found.face_count, sides + 2);
        assert_true(fabs(found.volume - sides * sin(2 * M_PI / sides) / 2) < 1e-12);
    }
}

// As in the Voronoi cells of a lattice that is very nearly regular.
static void crowded_corners_leave_a_cube_closed(void **state)
{
    (void)state;
    for (int trial = 0; trial < 600; trial++) {
        const double scatter = trial % 15 ? pow(10, -2 - trial % 15) : 0;
        double points[32][HC_AXES];
        for (int p = 0; p < 32; p++)
            for (int axis = 0; axis < HC_AXES; axis++)
                points[p][axis] = (p >> axis & 1) + scatter * uniform();
        if (trial % 2) turn_at_random(points, 32);
        assert_true(fabs(surface_of(points, 32).volume - 1) <= 6 * scatter + 1e-14);
    }
}

static void a_cell_with_no_volume_still_closes(void **state)
{
    (void)state;
    for (int dim = 0; dim < HC_AXES; dim++) {
        double points[8][HC_AXES] = {{0}};
        for (int p = 0; p < 8; p++)
            for (int axis = 0; axis < dim; axis++) points[p][axis] = p >> axis & 1;
        assert_true(surface_of(points, 8).volume == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prism_has_whole_faces_at_any_angle),
        cmocka_unit_test(crowded_corners_leave_a_cube_closed),
        cmocka_unit_test(a_cell_with_no_volume_still_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
