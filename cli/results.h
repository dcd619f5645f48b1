// What a finished run tells: a report for people (report.c) and an object for programs (json.c).
#pragma once

#include <stdio.h>

#include "halocline/halocline.h"

void print_report(FILE *out, const hc_sim *sim, const hc_run_result *result);

/// The part of the report that names the files. It also suits a run that failed.
void print_files(FILE *out, const hc_run_result *result);

/// Prints on stdout. `result` must hold checksums.
void print_json(const hc_sim *sim, const hc_run_result *result);

/// The same on one line, with the swept value; after a failure, that value and the message alone.
void print_json_line(const char *name, const hc_sweep_outcome *outcome);

void print_sweep_report(FILE *out, const hc_sweep_result *result);
