// A routine cut into passes, with what the host does between them.
#pragma once

#include "plan/pass.h"
#include "plan/routine.h"

enum {
    HC_MAX_PASSES = 500, ///< in a script; each is a compilation
    HC_MAX_ARRAYS = 4096,
    HC_MAX_REGISTERS = 16384,
};

typedef enum {
    HC_DO_PASS,
    HC_DO_RECORD,  ///< notes the probes that are uniform values
    HC_DO_WATCH,   ///< gives up, with nothing changed, unless no watched stop can have held
    HC_DO_UPDATE,  ///< gives variables their values, all at once; arrays are renamed, not copied
    HC_DO_REQUIRE, ///< fails unless the condition holds
    HC_DO_TEST,    ///< jumps if the condition holds, and otherwise counts a round
    HC_DO_JUMP,
    HC_DO_END,
} hc_action_kind;

typedef struct {
    hc_action_kind kind;
    hc_pass pass;
    hc_updates updates;
    hc_records records;
    hc_watches watches;
    const hc_event *event;
    hc_edge condition;
    hc_cone uniforms; ///< all that the host must evaluate for the above
    int target;       ///< of a jump
    int rounds;       ///< the register that counts a test's rounds
    bool *live;       ///< for each array, whether its value is still needed on reaching this
} hc_action;

typedef struct {
    HC_LIST(hc_action) actions;
    int passes;
    int arrays; ///< how many it can name
} hc_script;

typedef enum {
    HC_TASK_START,      ///< the top-level statements
    HC_TASK_CHECK,      ///< of the indices that the step does not change
    HC_TASK_FIRST_LOOK, ///< the observation that follows them
    HC_TASK_STEPS,
    HC_TASK_TIDY,   ///< must follow steps before anything else reads a confined field
    HC_TASK_LOOK,   ///< the observation after a step, where passes do not hold whole steps
    HC_TASK_TABLE,  ///< fills hc_tables_at_once() from `index` on; on a grid, ghosts too
    HC_TASK_OUTPUT, ///< puts output `index` in the plan's output array
    HC_TASK_ANSWER, ///< puts `value` in the plan's answer register
} hc_task_kind;

typedef struct {
    hc_task_kind kind;
    int steps;
    bool observed;
    int index;
    hc_edge value;
    bool is_only_timed; ///< so only its passes matter
} hc_task;

hc_script hc_script_of(const hc_plan *plan, hc_task task);

/// The passes and other actions of a routine, with at most `waves` waves in a pass.
hc_script hc_cut(const hc_plan *plan, const hc_routine *routine, const hc_watches *watches,
                 int waves);
