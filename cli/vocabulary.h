// The commands and options, listed once for both the parser and the help.
#pragma once

#include "request.h"

typedef struct {
    const char *name, *arguments, *summary;
    const char *details; ///< paragraphs for its own help
    const char *examples;
} command_spec;

/// Each group is a section of the help, and is taken by some of the commands.
typedef enum {
    MODEL_GROUP,
    SPEED_GROUP,
    SWEEP_GROUP,
    OUTPUT_GROUP,
    CHECK_GROUP,
    BENCH_GROUP,
    PLOT_GROUP,
    DIFF_GROUP,
    GENERAL_GROUP
} option_group;

/// Options of different commands may share a name, if both or neither take a value.
typedef enum {
    OPT_SIZE,
    OPT_MESH,
    OPT_STEPS,
    OPT_UNTIL,
    OPT_REPORT,
    OPT_SET,
    OPT_PRECISION,
    OPT_LOAD,
    OPT_BACKEND,
    OPT_THREADS,
    OPT_SPLIT,
    OPT_FUSE,
    OPT_TRANSPORT,
    OPT_NO_OVERLAP,
    OPT_SWEEP,
    OPT_OUTPUT,
    OPT_NO_OUTPUT,
    OPT_EVERY,
    OPT_EVERY_TIME,
    OPT_RESUME,
    OPT_OVERWRITE,
    OPT_JSON,
    OPT_EMIT,
    OPT_WEAK,
    OPT_REPEATS,
    OPT_CSV,
    OPT_PLOT_FIELD,
    OPT_PROBE,
    OPT_SLICE,
    OPT_RANGE,
    OPT_FRAMES,
    OPT_PLOT_OUTPUT,
    OPT_PLOT_OVERWRITE,
    OPT_DIFF_FIELD,
    OPT_ATOL,
    OPT_RTOL,
    OPT_ANY_STEP,
    OPT_DIFF_JSON,
    OPT_HELP,
    OPT_VERSION,
    OPTION_COUNT
} option_id;

typedef struct {
    option_group group;
    const char *name;
    const char *value; ///< how the help shows it; NULL for a switch
    const char *help;
} option_spec;

extern const command_spec commands[COMMAND_COUNT];
extern const option_spec options[OPTION_COUNT];

/// The words for the API's enumerations. Each list ends with NULL.
extern const char *const backend_names[];   ///< indexed by hc_backend
extern const char *const precision_names[]; ///< f32, then f64

static inline const char *precision_name(hc_precision precision)
{
    return precision_names[precision == HC_F64];
}

bool command_takes(command_id command, option_id option);

/// Prints on stdout. NO_COMMAND stands for the program as a whole.
void print_help(command_id command);
