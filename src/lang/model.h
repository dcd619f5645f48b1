// A model compiled for one grid or mesh and one set of parameters: its state, and graphs of what it
// does.
//
// Fields are arrays, which HC_OP_LOAD reads, and scalars are registers, which HC_OP_SCALAR reads.
// No read lands beyond a wall: boundary rules have become selections on the index.
#pragma once

#include "halocline/sim.h"
#include "lang/cone.h"
#include "lang/mesh.h"
#include "lang/points.h"
#include "lang/syntax.h"

enum { HC_MAX_FIELDS = 128, HC_MAX_AXIS_CELLS = 2000000000 };

typedef struct {
    hc_rule_kind kind;
    hc_edge value; ///< no node if the side has no rule
    hc_place place;
} hc_rule;

/// One array of the state: a field, or a component of one. Its position is its array.
typedef struct hc_field {
    const char *name; ///< as in "u" or "u.x"
    bool staggered[HC_AXES];
    bool at_faces;
    bool changes; ///< the step assigns it
    bool given;   ///< its initial value comes from outside, and is in its array before the start
    bool written; ///< something other than this step has changed it since
    hc_rule rules[HC_AXES][2];
    hc_rule *wall_rules; ///< on a mesh, for each label; NULL if it has none
    hc_edge stored;      ///< the HC_OP_LOAD of it
} hc_field;

/// One number of the state, or a monitor that the step takes. Its position is its register.
typedef struct {
    const char *name; ///< as in "r" or "r.x"
    bool is_monitor;
    bool changes;   ///< the step assigns it
    bool given;     ///< its value comes from a snapshot
    bool written;   ///< as for a field
    hc_edge stored; ///< the HC_OP_SCALAR of it
} hc_scalar;

enum { HC_DT = 0 }; ///< the first scalar. It is 1, or as set, before the start

/// A top-level name, and the run of a list's items that are its components, outermost first.
typedef struct {
    const char *name;
    int first, count;
    bool is_tuple, at_faces;
} hc_group;

typedef HC_LIST(hc_group) hc_groups;

typedef struct {
    const char *name;
    const char *text; ///< NULL for a number
    hc_edge leaf;     ///< of a number: its HC_OP_PARAM, which holds its value
    hc_edge fallback; ///< what the model gives it; no node once it has been set
} hc_param;

/// `variable` is an HC_OP_LOAD or HC_OP_SCALAR leaf.
typedef struct {
    hc_edge variable, value;
} hc_update;

typedef HC_LIST(hc_update) hc_updates;

/// What a probe takes in a step: an HC_OP_SAMPLE, or a uniform value.
typedef struct {
    hc_edge value;
    int channel; ///< its position among those of one step
    int ahead;   ///< steps into the routine
} hc_record;

typedef HC_LIST(hc_record) hc_records;

/// Its records are a run of the step's: one for each component if it has a set of points, and
/// otherwise those of each point in turn. Probes that share a set share the records too.
typedef struct {
    hc_group group;
    int points;
    int set;         ///< or -1
    int first_point; ///< of its own in the set
} hc_model_probe;

/// The register that holds the least stray index along an axis of some data, or infinity.
typedef struct {
    int data, axis, slot;
} hc_range_check;

/// Straight-line code, in single-assignment form: its events in order, then all its updates at
/// once. Any value may use the variables of the loops before it and around it.
typedef struct {
    HC_LIST(struct hc_event) events;
    hc_updates updates;
    hc_records records;
} hc_routine;

/// A `require`, or a `repeat`. Either fails the run: if its condition does not hold, or does not
/// come to hold within `max_rounds`.
///
/// A loop carries what its body assigns in arrays and registers of its own, numbered after the
/// model's fields and scalars. `entry` gives them their first values, the body's updates their next
/// ones, and they keep their last after the loop.
typedef struct hc_event {
    hc_place place;
    hc_place caller; ///< if `place` is in a library, the model's call; see hc_mention_caller()
    hc_edge condition;
    bool is_loop;
    hc_edge max_rounds; ///< a whole number that parameters decide
    hc_updates entry;
    hc_routine body;
} hc_event;

typedef struct {
    hc_edge condition;
    int64_t period;
} hc_stop;

/// A value that parameters decide, and on which the shape of the graphs rests. If it changes (or,
/// `as_truth`, changes between zero and not zero), the model must be compiled again.
typedef struct {
    hc_edge edge;
    double value;
    bool as_truth;
} hc_premise;

typedef struct hc_model {
    const char *name;
    const hc_source *source;
    hc_graph graph;
    hc_stmts library; ///< the functions that `use` brought

    const hc_mesh_outline *mesh; ///< NULL for a grid
    int dim;
    int64_t size[HC_AXES]; ///< a mesh's cells count as one row
    bool periodic[HC_AXES];
    hc_edge origin[HC_AXES], spacing[HC_AXES];
    hc_precision precision;

    double dt;     ///< what the register HC_DT holds before the start
    int64_t steps; ///< the run ends after this many, if it is not -1
    double until;  ///< or at this time, if it is not -1
    int64_t report;

    HC_LIST(hc_param) params;
    HC_LIST(hc_premise) premises;
    hc_map assumed; ///< which premises there are
    HC_LIST(hc_field) fields;
    HC_LIST(hc_scalar) scalars;
    int arrays, registers; ///< those of fields and scalars, and of all loops and checks
    HC_LIST(hc_points) points;
    HC_LIST(hc_model_probe) probes;
    HC_LIST(hc_range_check) checks;

    /// The top-level statements. Updates every field and scalar, but for monitors and what is
    /// given.
    hc_routine start;
    /// Updates the fields and scalars that it assigns, and the registers of its monitors.
    hc_routine step;
    bool has_step;
    bool is_resumed; ///< and so is observed before it steps

    // The rest are values of the stored state, between steps.
    hc_edges outputs;        ///< each field as it reads, then the components of what `output` adds
    hc_groups output_groups; ///< the first `field_groups` are the fields
    int field_groups;
    int plotted; ///< a group
    hc_edges monitors;
    hc_groups monitor_groups;
    HC_LIST(hc_stop) stops;

    // The start and the step check the indices that they change. These check all others.
    hc_routine steady_check, observers_check;
} hc_model;

/// A model that has been parsed, and the mesh that must be read before it can be compiled.
typedef struct {
    const char *name;
    const hc_source *source;
    hc_syntax syntax;
    const hc_mesh_request *mesh; ///< NULL for a grid
    hc_data_source *data_source;
} hc_parsed_model;

/// The value of the last setting so named, or NULL.
const char *hc_setting_in(const hc_options *options, const char *name);

/// The text of the model that `options` name. Raises.
const hc_source *hc_model_source(hc_arena *arena, const hc_options *options);

/// Reads the model that `options` name. Borrows `data_source`, which only `read` needs. Raises.
hc_parsed_model hc_model_parse(hc_arena *arena, const hc_options *options,
                               hc_data_source *data_source);

/// Compiles it with their size, precision, settings and loads. Borrows `mesh`. With `resume`,
/// the top-level statements leave out what a snapshot will give. Raises.
hc_model *hc_model_lower(hc_arena *arena, const hc_options *options, const hc_parsed_model *parsed,
                         const hc_mesh_outline *mesh);

/// Adds the routine's values in the order in which they are needed. A loop's are its entry values,
/// its condition, and then its body's. Records come last.
void hc_collect_values(hc_arena *arena, const hc_routine *routine, hc_edge_places *places);

/// Adds the values that look at the stored state: outputs, monitors, stops and their check.
void hc_collect_observers(hc_model *model, hc_edge_places *places);

/// Reads that measure of a mesh, along an axis or of a group.
hc_edge hc_geometry_leaf(hc_graph *graph, hc_geometry kind, int which);

/// The mean of `term` over all cells, by volume on a mesh.
hc_edge hc_mean(hc_model *model, hc_edge term);

/// Makes the present value of a known node, or its truth, a premise.
void hc_assume(hc_model *model, hc_edge edge, bool as_truth);

/// Gives a parameter a value, or a fallback to follow, and works out every known node again.
void hc_model_set_param(hc_model *model, hc_param *param, double value, hc_edge fallback);

/// Whether the graphs are still those that compiling with the present parameters would give.
bool hc_model_premises_hold(const hc_model *model);

/// Fills `err` as hc_raise_at() would, and returns `status`.
hc_status hc_fail_at(hc_error *err, hc_status status, hc_place place, const char *format, ...)
    HC_PRINTF(4, 5);

/// Adds the line of a call to the message in `err`, unless `caller` has no source.
void hc_mention_caller(hc_error *err, hc_place caller);

/// The position of the group so named, or -1.
int hc_find_group(const hc_groups *groups, const char *name);

/// The name of an item of a group, as in "u", "u.x", or "f(7)" where there are more than three.
const char *hc_component_name(hc_arena *arena, const hc_group *group, int component);

/// Whether sample n - 1 of the field along `axis` lies on a wall whose rule gives its value.
static inline bool hc_field_is_pinned(const hc_field *field, int axis)
{
    return field->staggered[axis] && field->rules[axis][1].value.node;
}
