#include "mesh/shell.h"

#include <math.h>
#include <string.h>

#include "mesh/vector.h"

/// Sites that are thicker than this share of their size, in every direction, get no shell.
#define BULKY 0.03

/// The samples, then a tiny vector along each axis for the directions that they lack.
enum { CANDIDATES = HC_SHELL_SAMPLES + HC_LIFTED_AXES };

static double dot(const double *a, const double *b) { return hc_dot(a, b) + a[3] * b[3]; }

static void lift(const hc_shell *shell, const double *site, double *lifted)
{
    for (int axis = 0; axis < HC_AXES; axis++) lifted[axis] = site[axis] - shell->anchor[axis];
    lifted[HC_AXES] = hc_dot(lifted, lifted) / (2 * shell->size);
}

static void remove_part(double *vector, const double *unit)
{
    const double part = dot(vector, unit);
    for (int i = 0; i < HC_LIFTED_AXES; i++) vector[i] -= part * unit[i];
}

/// A step of Gram-Schmidt, on the longest candidate. Returns its length.
static double add_axis(hc_shell *shell, int axis, double candidates[CANDIDATES][HC_LIFTED_AXES])
{
    const double *longest = candidates[0];
    for (int c = 1; c < CANDIDATES; c++)
        if (dot(candidates[c], candidates[c]) > dot(longest, longest)) longest = candidates[c];
    double *unit = memcpy(shell->axes[axis], longest, sizeof shell->axes[axis]);
    for (int earlier = 0; earlier < axis; earlier++) remove_part(unit, shell->axes[earlier]);
    const double length = sqrt(dot(unit, unit));
    for (int i = 0; i < HC_LIFTED_AXES; i++) unit[i] /= length;
    for (int c = 0; c < CANDIDATES; c++) remove_part(candidates[c], unit);
    return length;
}

bool hc_shell_orient(hc_shell *shell, int dim, const double *const samples[HC_SHELL_SAMPLES])
{
    *shell = (hc_shell){0};
    memcpy(shell->anchor, samples[0], sizeof shell->anchor);
    for (int s = 0; s < HC_SHELL_SAMPLES; s++)
        for (int axis = 0; axis < HC_AXES; axis++)
            shell->size = hc_max(shell->size, fabs(samples[s][axis] - shell->anchor[axis]));
    if (shell->size < 1e-100) return false;

    double candidates[CANDIDATES][HC_LIFTED_AXES] = {{0}};
    for (int s = 0; s < HC_SHELL_SAMPLES; s++) lift(shell, samples[s], candidates[s]);
    for (int i = 0; i < HC_LIFTED_AXES; i++)
        candidates[HC_SHELL_SAMPLES + i][i] = 1e-13 * shell->size;
    for (int axis = 0; axis < HC_LIFTED_AXES; axis++)
        if (add_axis(shell, axis, candidates) > BULKY * shell->size && axis == dim) return false;
    return true;
}

void hc_shell_include(hc_shell *shell, const double *site)
{
    double lifted[HC_LIFTED_AXES];
    lift(shell, site, lifted);
    for (int axis = 0; axis < HC_LIFTED_AXES; axis++) {
        shell->lo[axis] = hc_min(shell->lo[axis], dot(lifted, shell->axes[axis]));
        shell->hi[axis] = hc_max(shell->hi[axis], dot(lifted, shell->axes[axis]));
    }
}

double hc_shell_lead(const hc_shell *shell, const double *point)
{
    const double slope[HC_LIFTED_AXES] = {point[0], point[1], point[2], -shell->size};
    double lead = 0;
    for (int axis = 0; axis < HC_LIFTED_AXES; axis++) {
        const double along = dot(slope, shell->axes[axis]);
        lead += hc_max(along * shell->lo[axis], along * shell->hi[axis]);
    }
    return lead;
}
