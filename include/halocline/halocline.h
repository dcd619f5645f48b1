// Halocline's C API. sim.h sets a model up and advances it; run.h adds what the command does
// around that: reports, snapshots and pictures. bench.h measures how a model scales, and results.h
// draws and compares what runs have written.
#ifndef HALOCLINE_HALOCLINE_H
#define HALOCLINE_HALOCLINE_H

#include "halocline/bench.h"
#include "halocline/cells.h"
#include "halocline/host.h"
#include "halocline/probes.h"
#include "halocline/result_file.h"
#include "halocline/results.h"
#include "halocline/run.h"
#include "halocline/sim.h"
#include "halocline/sweep.h"

#endif
