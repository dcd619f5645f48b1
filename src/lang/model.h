// A model compiled for one grid and one set of parameters: its fields, and graphs of what it does.
//
// In those graphs HC_OP_LOAD reads a field as it is stored, slot for field, and no read lands
// beyond a wall: boundary rules have become selections on the index.
#pragma once

#include "halocline/sim.h"
#include "lang/cone.h"
#include "lang/syntax.h"

enum { HC_MAX_FIELDS = 128, HC_MAX_AXIS_CELLS = 2000000000 };

typedef struct {
    hc_rule_kind kind;
    hc_edge value; ///< no node if the side has no rule
    hc_place place;
} hc_rule;

typedef struct {
    const char *name;
    bool staggered[HC_AXES];
    bool changes; ///< the step assigns it
    hc_rule rules[HC_AXES][2];
    hc_edge initial;
    double initial_dt; ///< as of its line
    hc_edge next;      ///< after a step, if it changes
} hc_field;

typedef struct {
    const char *name;
    double number;
    const char *text; ///< NULL for a number
} hc_param;

typedef struct {
    const char *name;
    hc_edge value;
} hc_output;

typedef struct {
    const char *name;
    hc_edge value;
    bool in_step; ///< a function of the state before the step, not after it
} hc_monitor;

typedef struct {
    hc_edge condition; ///< of the state after the step
    int64_t period;
} hc_stop;

typedef struct {
    const char *name;
    const hc_source *source;
    hc_graph graph;

    int dim;
    int64_t size[HC_AXES];
    bool periodic[HC_AXES];
    hc_edge origin[HC_AXES], spacing[HC_AXES];
    hc_precision precision;

    double dt;
    bool has_step;
    int64_t steps; ///< -1 if nothing but a stop ends the run
    int64_t report;

    HC_LIST(hc_param) params;
    HC_LIST(hc_field) fields;
    HC_LIST(hc_output) outputs; ///< the fields as they read, then what `output` adds
    int plotted;
    HC_LIST(hc_monitor) monitors;
    HC_LIST(hc_stop) stops;
} hc_model;

/// Compiles the model that `options` name, with their size, precision and settings. Raises.
hc_model *hc_model_compile(hc_arena *arena, const hc_options *options);

/// The field's position, or -1.
int hc_model_find_field(const hc_model *model, const char *name);

/// Whether sample n - 1 of the field along `axis` lies on a wall whose rule gives its value.
static inline bool hc_field_is_pinned(const hc_field *field, int axis)
{
    return field->staggered[axis] && field->rules[axis][1].value.node;
}
