// Halocline's C API. sim.h sets a model up and advances it; cells.h, probes.h and host.h serve a
// program that steers it. run.h adds what the command does around that: reports, snapshots and
// pictures. sweep.h and bench.h make several runs. results.h draws and compares what runs have
// written, and result_file.h reads it.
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
