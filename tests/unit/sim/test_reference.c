// The reference interpreter itself, on models whose answers can be worked out on paper.
#include <math.h>

#include "files.h"
#include "npy_file.h"
#include "reference.h"

typedef struct {
    const char *statements, *monitor;
    double expected;
} known_answer;

static const char plate[] = "grid 4, 3; precision f32; field u = 1 + i + 10 * j";

static void assert_gives(const char *first_line, known_answer known, int steps, double tolerance)
{
    char text[300];
    snprintf(text, sizeof text, "%s\n%s\nmonitor m = %s", first_line, known.statements,
             known.monitor);
    reference *ref = reference_create(text);
    reference_advance(ref, steps, INFINITY);
    const reference_values monitor = reference_uniform(ref, "m");
    assert_true(monitor.is_known);
    if (!(fabs(monitor.values[0] - known.expected) <= tolerance))
        fail_msg("%s\ngives %.17g", text, monitor.values[0]);
    reference_destroy(ref);
}

static void the_reference_knows_its_walls_and_roundings(void **state)
{
    (void)state;
    static const known_answer cases[] = {
        {"boundary: u dirichlet(x)", "min(u[-2, 0])", 2 * 0 - 22},
        {"boundary: u neumann(1)", "max(u[2, 0])", 23 + 3},
        {"boundary x: u = 100; boundary y: u dirichlet(1)", "min(u[-1, -1])", 2 - 100},
        {"boundary periodic", "sum((i == 0) * (u + x)[-X])", 4 + 14 + 24 + 3 * 3.5},
        {"field v at (0.5, 0) = x; boundary: v dirichlet(-x)", "sum(v) + min(v[X])", 3 * 2 - 11},
        {"let q = 1 + 2^-12 + 0 * u; step { u = u }", "max(q * q - 1)", 0x1p-11 + 0x1p-24},
        {"let q = 1 + 2^-12 + 0 * u", "max(q * q - 1)", 0x1p-11},
        {"step { u = 5 }", "max(u / 3 - 5 / 3)", 5 * (double)(1.0F / 3) - (double)(5.0F / 3)},
        {"", "max(u * 1e-30 * 1e-10)", 0},
    };
    for (size_t k = 0; k < COUNT(cases); k++) assert_gives(plate, cases[k], 1, 0);
}

static void the_reference_knows_its_statements(void **state)
{
    (void)state;
    static const known_answer cases[] = {
        {"boundary: u = 5; boundary z: u dirichlet(1)", "min(u[-2, -2, -2])", 2 - 5},
        {"field v = (u, 2); boundary: v = (7, 8), v.y = 9", "total(max(v[3 * Z]))", 7 + 9},
        {"fn f(a) { a += 1; return a }; step { u = u + f(u) + u }", "max(u)", 17},
        {"fn f(a) { a = 3; return 1 }; step { u += f(u) }", "max(u)", 4},
        {"step { for c in (u,) { let old = c; c += 1; c += old } }", "max(u)", 7},
        {"scalar s = 1; boundary: u = s; step { let q = u[2 * X]; s += 1; u = q }", "min(u)", 2},
        {"scalar s = 0; step { repeat until s >= 3 * n max 3 { s += 1; u += u } }", "max(u)", 8},
        {"step { dt += 1 }", "t", 2 + 3},
        {"step { source u at (1, 1, 1) += 4 }", "sum(u == 2)", 8},
        {"let q = u + 2^-12; step { u = u }", "max(total((-u, q) * (u, q)))", 0x1p-11 + 0x1p-24},
        {"let q = u + 2^-12; step { if dim < 3 { u = u } }", "max(q * q - 1)", 0x1p-11},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_gives("grid 2, 2, 2; precision f32; field u = 1", cases[k], 2, 0);
}

static void the_reference_knows_its_points_arrays_and_differences(void **state)
{
    (void)state;
    static const double values[] = {0.1, 0.2, 0.3, 0.5, 0.8, 1.3, 2.1, 3.4, 5.5, 8.9, 14.4, 23.3};
    save_npy("sheet.npy", 2, (const int64_t[]){3, 4}, values);
    static const known_answer cases[] = {
        {"", "u at (1.75, 1)", 2.25 + 5},
        {"", "total(u at ((0.5, 0.5), (3.5 + 1e-10, 2.5)))", 1 + 24},
        {"boundary: u dirichlet(7)", "u at (0, 1.5)", 7},
        {"boundary periodic", "u at (-4, 0.5)", (4 + 1) / 2.0},
        {"field v at (0.5, 0) = x", "total((v, v + 0) at (2, 1.5))", 2 + 2.5},
        {"step { source u at ((1, 1), (1, 0.5)) += (4, 200 * i) }", "u at (1.5, 0.5)", 2 + 1 + 100},
        {"field v = (0, 0); step { source v at ((1, 1), (2, 2)) -= (1, 3) }", "sum(v.y)", -6},
        {"let a = read(\"sheet.npy\")", "a(1)(2) * len(a) + len(a(0))", 2.1 * 3 + 4},
        {"let a = read(\"sheet.npy\")", "max(a(j, i))", 23.3F},
        {"boundary: u dirichlet(7); step { field d like u = 2; u = d[X] }", "min(u)", -2},
        {"boundary: u = 9 - 2 * u[-X]; step { field d like u = 2; u = d[X] }", "min(u)", -4},
    };
    for (size_t k = 0; k < COUNT(cases); k++) assert_gives(plate, cases[k], 1, 0);
}

static void the_reference_knows_its_faces_and_walls(void **state)
{
    (void)state;
    static const known_answer cases[] = {
        {"", "sum(faces(area)) + sum(wall) + sum(volume)", 6 * 8 + 10 + 24},
        {"", "mean(u) + max(faces(1)[across])", 3.5 + 4},
        {"", "min(x[across]) + max(y[across])", -1 + 5},
        {"boundary: u = x + u", "max(u[across])", 7 + 6},
        {"boundary: u = 0; boundary x+: u dirichlet(x)", "max(u[across])", 2 * 6 - 3},
        {"boundary: u = 0; boundary y: u neumann(5)", "max(u[across])", 6 + 5 * 2},
        {"boundary periodic", "sum((i == 0) * (u + x)[across])", (2 + 3) + (3 + 5) + 2 * (4 + 1)},
        {"boundary: u = 100", "max((faces(u) + u)[across])", 4 * 6 + 100},
        {"field f at faces = u * normal.x", "sum(f * group(\"x-\"))", -1 - 4},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_gives("mesh \"lattice\" size 3, 2 over 6, 4; field u = 1 + i", cases[k], 0, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_knows_its_walls_and_roundings),
        cmocka_unit_test(the_reference_knows_its_statements),
        cmocka_unit_test(the_reference_knows_its_points_arrays_and_differences),
        cmocka_unit_test(the_reference_knows_its_faces_and_walls),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
