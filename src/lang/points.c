// This is the arithmetic of lang/locate.c, on numbers in place of nodes.
#include <math.h>
#include <stdlib.h>

#include "lang/model.h"

/// The one or two samples around a point along one axis.
typedef struct {
    int count;
    int index[2];
    double weight[2];
} bracket;

double hc_point_coordinate(const hc_model *model, const hc_points *points, int point, int axis)
{
    const int position = point * model->dim + axis;
    return points->listed ? points->listed[position]
                          : hc_node_of(&model->graph, points->coordinates.items[position])->value;
}

// It has no samples if the point is outside.
static bracket locate(const hc_model *model, const hc_points *points, int point, int axis)
{
    if (axis >= model->dim) return (bracket){1, .weight = {1}};
    const double size = (double)model->size[axis];
    const double cells = (hc_point_coordinate(model, points, point, axis) -
                          hc_node_of(&model->graph, model->origin[axis])->value) /
                         hc_node_of(&model->graph, model->spacing[axis])->value;
    const bool wraps = model->periodic[axis];
    if (!(wraps ? fabs(cells) < 0x1p52 : cells >= -HC_SNAP && cells <= size + HC_SNAP))
        return (bracket){0};

    const double exact = cells - (points->staggered[axis] ? 1 : 0.5), nearest = rint(exact);
    const bool is_near = fabs(exact - nearest) <= HC_SNAP;
    const double sample = is_near ? nearest : exact, below = floor(sample);
    bracket b = {is_near ? 1 : 2, .weight = {1 - (sample - below), sample - below}};
    for (int k = 0; k < 2; k++)
        b.index[k] =
            (int)(wraps ? hc_wrap((int64_t)below + k, model->size[axis]) : (int64_t)below + k);
    return b;
}

static void add_corner(const hc_model *model, const hc_points *points, const bracket *around,
                       int order, hc_contacts *contacts)
{
    hc_contact contact = {.order = order, .weight = 1};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int side = order >> axis & 1, index = around[axis].index[side];
        if (side >= around[axis].count) return;
        if (points->is_source && (index < 0 || index >= model->size[axis])) return;
        contact.cell[axis] = index;
        contact.weight *= around[axis].weight[side];
    }
    for (int axis = 0; axis < HC_AXES; axis++) {
        contacts->needs.beyond[axis][0] |= contact.cell[axis] < 0;
        contacts->needs.beyond[axis][1] |= contact.cell[axis] >= model->size[axis];
    }
    contacts->items[contacts->count++] = contact;
}

static int by_cell(const void *a, const void *b)
{
    const hc_contact *p = a, *q = b;
    for (int axis = HC_AXES - 1; axis >= 0; axis--)
        if (p->cell[axis] != q->cell[axis]) return p->cell[axis] < q->cell[axis] ? -1 : 1;
    return p->order - q->order;
}

hc_contacts hc_contacts_of(const hc_model *model, const hc_points *points)
{
    hc_contacts contacts = {malloc(sizeof(hc_contact) * points->count << model->dim), .stray = -1};
    if (!contacts.items) return contacts;
    for (int point = 0; point < points->count; point++) {
        bracket around[HC_AXES];
        for (int axis = 0; axis < HC_AXES; axis++) {
            around[axis] = locate(model, points, point, axis);
            if (around[axis].count) continue;
            contacts.stray = point;
            contacts.stray_axis = axis;
            return contacts;
        }
        for (int corner = 0; corner < 1 << model->dim; corner++)
            add_corner(model, points, around, point * HC_MAX_CORNERS + corner, &contacts);
    }
    qsort(contacts.items, contacts.count, sizeof *contacts.items, by_cell);
    for (int k = 0, layers = 0; k < contacts.count && points->is_source; k++) {
        layers = k && hc_share_a_cell(&contacts.items[k - 1], &contacts.items[k]) ? layers + 1 : 1;
        contacts.needs.layers = (int)hc_greater(contacts.needs.layers, layers);
    }
    return contacts;
}

bool hc_points_still_fit(const hc_model *model, const hc_points *points)
{
    if (points->listed) return true; // the grid is a premise
    const hc_contacts now = hc_contacts_of(model, points);
    bool fits = now.items && now.stray < 0 && now.needs.layers <= points->needs.layers;
    for (int side = 0; side < 2 * HC_AXES; side++)
        fits &= now.needs.beyond[side / 2][side % 2] <= points->needs.beyond[side / 2][side % 2];
    free(now.items);
    return fits;
}
