// A tight bound on sites that lie near a line, a plane, a circle or a sphere.
//
// Their Voronoi corners are far away, where very many of them are almost equally near, and a box
// along the axes cannot tell those apart. But lifted to (x, |x|^2) they are flat, and their lead at
// any point is linear. A shell is a box around the lifted sites, turned to fit them.
#pragma once

#include "base/box.h"

enum { HC_LIFTED_AXES = HC_AXES + 1, HC_SHELL_SAMPLES = 16 };

typedef struct {
    double anchor[HC_AXES]; ///< the origin of x
    double size;            ///< the unit of x in |x|^2, or 0 if there is no shell
    double axes[HC_LIFTED_AXES][HC_LIFTED_AXES];
    double lo[HC_LIFTED_AXES], hi[HC_LIFTED_AXES];
} hc_shell;

/// Turns a new shell to fit some of its sites. Returns false if they are too bulky to need one.
bool hc_shell_orient(hc_shell *shell, int dim, const double *const samples[HC_SHELL_SAMPLES]);

void hc_shell_include(hc_shell *shell, const double *site);

/// No site has a greater lead over the anchor at `point`, which is measured from the anchor.
double hc_shell_lead(const hc_shell *shell, const double *point);
