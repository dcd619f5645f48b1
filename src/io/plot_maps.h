// Heat maps to one scale and with one colour bar: their layout, colours and labels.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/plot_canvas.h"
#include "io/plot_colors.h"

typedef struct {
    int axes[2];  ///< the one that runs across, and the one that runs up
    int normal;   ///< the third
    double level; ///< the map's coordinate along it
} hc_map;

/// Where in space the maps lie.
typedef struct {
    hc_map maps[HC_AXES];
    int count;
    double origin[HC_AXES], extent[HC_AXES];
    double log_extent[HC_AXES]; ///< cannot overflow; -INFINITY for an axis that no map has
    bool is_cut;                ///< the maps are planes of something thicker
    const hc_range *range;      ///< of the colours, or NULL to suit the values
} hc_atlas;

typedef struct {
    hc_atlas atlas;
    hc_rect frames[HC_AXES]; ///< of each map
    hc_rect bar;
    hc_rect bounds; ///< of them all, with their labels
    double scale;   ///< the pixels along the longest axis
    bool is_folded; ///< three maps lie in two rows, and share the labels of their common axes
    bool is_to_scale;
} hc_map_layout;

/// The largest maps that fit, in the middle of `area`.
hc_map_layout hc_lay_out_maps(hc_rect area, const hc_atlas *atlas);

/// Folding swaps the axes of the last map, so that it shares y with the first.
static inline bool hc_map_is_turned(const hc_map_layout *layout, int p)
{
    return layout->is_folded && p == 2;
}

/// What the colours stand for.
typedef struct {
    hc_color_scale scale;
    hc_axis values;
} hc_map_key;

hc_map_key hc_map_key_for(hc_rect bar, hc_color_scale scale);

hc_map_key hc_atlas_key(const hc_map_layout *layout, const hc_slices *slices);

/// An image of the thumbnail, which the caller destroys; or NULL if memory ran out.
cairo_surface_t *hc_shade_map(const hc_thumbnail *thumbnail, const hc_map_key *key);

/// Draws the frame, axes and heading of map `p`, which shows `name`.
void hc_label_map(cairo_t *cairo, const hc_map_layout *layout, int p, const hc_map_key *key,
                  const char *name);

/// The room that a colour bar and its labels take at the right of its maps.
enum { HC_BAR_ROOM = 160 };

/// Where the bar goes, for `all` the maps.
hc_rect hc_bar_beside(hc_rect all);

/// An end of the bar is pointed if some cells lie beyond it.
void hc_draw_color_bar(cairo_t *cairo, hc_rect bar, const hc_map_key *key);

#endif
