// A model is written from a grammar, in which each `$` and letter stands for a random part.
#include "random_mesh_model.h"

#include "base/text.h"
#include "seeded.h"
#include "testing.h"

typedef struct {
    uint64_t random;
    hc_text text;
    int dim;
    const char *walls[4]; ///< what a `boundary` can name
    int wall_count;
    const char *face_group, *cell_group;
    int loops; ///< around this point
} writer;

static void expand(writer *w, const char *pattern, int depth);

static int below(writer *w, int bound) { return random_below(&w->random, bound); }

// The first `leaves` patterns end the recursion.
static void write_one_of(writer *w, const char *const *patterns, int count, int leaves, int depth)
{
    const bool is_leaf = leaves == count || depth <= 0 || !below(w, 6);
    expand(w, patterns[is_leaf ? below(w, leaves) : leaves + below(w, count - leaves)], depth - 1);
}

#define ONE_OF(leaves, ...)                                          \
    do {                                                             \
        static const char *const patterns[] = {__VA_ARGS__};         \
        write_one_of(w, patterns, COUNT(patterns), (leaves), depth); \
    } while (0)

// Arithmetic on two kinds of part. It has no poles.
#define OPERATIONS(a, b)                                                                \
    "(" a " + " b ")", "(" b " - " a ")", "(" a " * " b ")", "(" a " + " b " * " a ")", \
        "(" a " / (2 + abs(" b ")))", "max(" a ", " b ")",                              \
        "(if " a " > 0.3 then " b " else " a ")"

static void write_value(writer *w, char kind, int depth)
{
    switch (kind) {
    case 'a': hc_text_add(&w->text, "%d", below(w, w->dim)); break;
    case 'x': hc_text_add(&w->text, "%c", "xyz"[below(w, w->dim)]); break;
    case 'F': hc_text_add(&w->text, "%s", w->face_group); break;
    case 'C': hc_text_add(&w->text, "%s", w->cell_group); break;
    case 'k': // uniform, without reductions
        ONE_OF(7, "0.7", "rate", "s", "fixed", "t", "(n % 3)", "cos(s * rate)");
        break;
    case 'u': // uniform
        ONE_OF(1, "$k", "mean($c)", "rms($c)", "max($c)", "min($s)", "max($s)", "(sum($s) / 500)",
               "(sum($c) / 100)");
        break;
    case 'g': // the geometry of cells
        ONE_OF(6, "$x", "$x", "volume", "random(i)", "$C", "sin(rate * $x)");
        break;
    case 'G': // the geometry of sides
        ONE_OF(8, "area", "distance", "normal($a)", "link($a)", "centroid($a)", "wall", "$F",
               "(area / distance)");
        break;
    case 'v': ONE_OF(6, "u", "u", "v", "w.x", "w.y", "steady"); break;
    case 'c': // of cells
        ONE_OF(6, "$v", "$v", "$v", "$g", "$k", "held", OPERATIONS("$c", "$c"), "faces($s)",
               "faces($s)", "faces($G * $c[across])", "faces($s * $G + $c)", "faces($G)",
               "tanh($c)", "($c / (1 + volume))", "($c - $u)");
        break;
    case 's': // of sides, or now and then of cells
        ONE_OF(6, "$G", "flux", "$v[across]", "$v[across]", "$g[across]", "held[across]",
               OPERATIONS("$s", "$s"), "($s * $c)", "($c)[across]", "(($c)[across] - $c)",
               "faces($s)[across]", "($s / distance)", "total(w[across] * w)");
        break;
    case 'r': // in a rule
        ONE_OF(7, "$v", "$g", "$x", "$G", "$k", "flux", "1", OPERATIONS("$r", "$r"));
        break;
    default: fail_msg("no such part: %c", kind);
    }
}

static void write_loop(writer *w, int depth)
{
    const int level = w->loops++;
    hc_text_add(&w->text, "if 1 { scalar count%d = 0\nrepeat until count%d >= ", level, level);
    ONE_OF(3, "2", "n % 7", "3 + (max(u * v) > 0.2)");
    hc_text_add(&w->text, " max 6 {\ncount%d += 1\n", level);
    expand(w, below(w, 2) ? "$S" : "$S$S", depth);
    hc_text_add(&w->text, "} }\n");
    w->loops--;
}

static void write_part(writer *w, char kind, int depth)
{
    switch (kind) {
    case 'L': write_loop(w, depth); break;
    case 'R': ONE_OF(4, "= $3r", "dirichlet($2r)", "neumann($2r)", "neumann(0)"); break;
    case 'S':
        ONE_OF(11, "flux = fold(flux + $1s); v = fold(faces(flux * $1c * faces($1s)))\n",
               "u = fold($3c)\n", "v = fold($3c)\n", "u, v = v, fold($2c)\n",
               "w = fold(($2c, $2c))\n", "flux = fold($3s)\n", "flux, u = fold(($2s, $2c))\n",
               "s = fold($2u)\n", "u, v, w.x = v, w.x, u\n", "u += 0.3 * fold($2c) - u / 2\n",
               "if 1 { let old = u; u = fold($2c); v = fold(faces(old[across] - u[across])) }\n",
               "if 1 { field a = $2c; field b at faces = $2s\n$S v = fold(faces(a * b)) }\n", "$L",
               "$L", "u = fold($3c)\n", "flux = fold($3s)\n", "w.y = fold($3c)\n");
        break;
    default: write_value(w, kind, depth);
    }
}

// A digit after the `$` sets the depth of that part.
static void expand(writer *w, const char *pattern, int depth)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '$') {
            hc_text_add(&w->text, "%c", *at);
            continue;
        }
        const bool has_depth = at[1] >= '0' && at[1] <= '9';
        at += 1 + has_depth;
        write_part(w, *at, has_depth ? at[-1] - '0' : depth);
    }
}

static int64_t write_file_mesh(writer *w)
{
    static const struct {
        const char *file;
        writer mesh;
    } files[] = {
        {"quads", {.dim = 2, {"\"côté gauche\"", "outside"}, 2, "outside", "quads"}},
        {"mixed", {.dim = 3, {"floor", "outside"}, 2, "middle", "layers"}},
        {"plate_hole", {.dim = 2, {"hole", "left, top", "right"}, 3, "hole", "plate"}},
        {"box", {.dim = 3, {"xmin", "ymax, zmin"}, 2, "group(\"zmax\")", "box"}},
    };
    const int chosen = below(w, COUNT(files));
    const uint64_t random = w->random;
    *w = files[chosen].mesh;
    w->random = random;
    hc_text_add(&w->text, "mesh \"%s/mesh/%s.msh\"\n", HC_TEST_FILES, files[chosen].file);
    return 65;
}

static int64_t write_box_mesh(writer *w)
{
    static const char *const words[] = {"lattice", "jittered", "random", "random"};
    static const char *const ends[][3] = {{"x", "x-", "x+"}, {"y", "y-", "y+"}, {"z", "z-", "z+"}};
    const int dim = w->dim = below(w, 2) ? 3 : 2;
    w->face_group = "group(\"y+\")";
    w->cell_group = "(i % 2)";
    const int longest = !below(w, 4) ? 2 : w->dim == 2 ? 36 : 8;
    const bool is_periodic = !below(w, 4);
    int64_t cells = 1;
    hc_text_add(&w->text, "mesh \"%s\" size", words[below(w, COUNT(words))]);
    for (int axis = 0; axis < dim; axis++) {
        const int size = 1 + below(w, longest);
        hc_text_add(&w->text, "%s %d", axis ? "," : "", size);
        cells *= size;
    }
    hc_text_add(&w->text, w->dim == 2 ? " over 2, 1.5 from -1, 0\n" : " over 1, 1.5, 2\n");
    for (int axis = 0; axis < dim; axis++)
        if (is_periodic || !below(w, 3))
            hc_text_add(&w->text, "boundary %s: periodic\n", ends[axis][0]);
        else
            w->walls[w->wall_count++] = ends[axis][below(w, 3)];
    return cells;
}

static void write_rules(writer *w)
{
    static const char *const subjects[] = {"u", "v", "w", "w.y", "steady"};
    if (!w->wall_count) return;
    expand(w, "boundary: u $R, v $R, w $R, steady $R\n", 0);
    for (int more = below(w, 4); more > 0; more--) {
        hc_text_add(&w->text, "boundary %s: ", w->walls[below(w, w->wall_count)]);
        expand(w, subjects[below(w, COUNT(subjects))], 0);
        expand(w, " $R\n", 0);
    }
}

random_mesh_model random_mesh_model_create(uint64_t seed)
{
    writer state = {seed}, *w = &state;
    random_mesh_model model = {.least_cells = below(w, 3) ? write_box_mesh(w) : write_file_mesh(w)};
    expand(w, seed % 2 ? "precision f32\n" : "precision f64\n", 0);
    expand(w,
           "param rate = 1.3\n"
           "fn fold(a) = a / (0.5 + abs(a))\n"
           "scalar s = 0.4; scalar fixed = 0.9\n"
           "field u = random(i, 1) - 0.5; field v = $g; field w = ($g, random(i, 2))\n"
           "field steady = random(i, 3); field flux at faces = $G\n"
           "let held = u * $g + $v\n",
           0);
    write_rules(w);
    expand(w, below(w, 3) ? "" : "$1S", 0);
    expand(w, below(w, 2) ? "step {\n$2S$1S}\n" : "step {\n$1S$0S$1S}\n", 0);
    expand(w, "monitor seen = $2u\n", 0);
    expand(w, below(w, 3) ? "" : "let shown = $2s\noutput shown\n", 0);
    hc_error err;
    assert_ok(hc_text_finish(&w->text, &model.text, &err), err);
    return model;
}
