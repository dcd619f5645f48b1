#include "vocabulary.h"

#include <stdio.h>

const command_spec commands[COMMAND_COUNT] = {
    [NO_COMMAND] =
        {
            .name = "COMMAND",
            .arguments = " [options]",
            .details =
                "Halocline runs stencil models on CPUs and GPUs, on any number of MPI ranks.\n"
                "'halocline COMMAND --help' tells more about a command.\n"
                "Exit status: 0 done, 1 the run failed, 2 wrong usage, model or input.\n",
            .examples = "  halocline run maxwell\n"
                        "  mpirun -n 4 halocline run jacobi --size 4096x4096\n",
        },
    [RUN] =
        {
            .name = "run",
            .arguments = " MODEL [options]",
            .summary = "run a model, and save its fields, monitors and a picture",
            .details =
                "Runs MODEL, a .halo file or a name from 'halocline models'. Options left out\n"
                "follow the model, or get the fastest safe choice.\n",
            .examples = "  halocline run maxwell --size 1024x1024 --steps 3000 --every 500\n"
                        "  halocline run jacobi --set tol=1e-6 --steps 1e6 --no-output --json\n"
                        "  mpirun -n 8 halocline run mhd --size 128x128x64 --split 2x2x2\n"
                        "  mpirun -n 4 halocline run heat.halo --load u=start.npy --until 0.5\n",
        },
    [CHECK] =
        {
            .name = "check",
            .arguments = " MODEL [options]",
            .summary = "find a model's errors, or show how it would run",
            .details = "Checks MODEL and shows its plan: boundary rules, halo depths, passes and\n"
                       "memory. Allocates no fields and writes no results.\n",
            .examples = "  halocline check heat.halo --size 16384x16384\n"
                        "  halocline check jacobi --fuse 4 --emit\n",
        },
    [BENCH] =
        {
            .name = "bench",
            .arguments = " MODEL [options]",
            .summary = "check and time the split run against the one-block run",
            .details =
                "Runs MODEL as one block, then split, with each usable transport or the one\n"
                "named. Checks that the bits are the same, and prints both times, the speed-up\n"
                "and the efficiency. Writes no files.\n",
            .examples = "  mpirun -n 4 halocline bench jacobi --size 8192x8192\n"
                        "  mpirun -n 8 halocline bench heat3d --size 256x256x256 --weak --csv\n",
        },
    [PLOT] =
        {
            .name = "plot",
            .arguments = " PATH [options]",
            .summary = "draw a run, a snapshot, probes or a sweep",
            .details =
                "Draws PATH as a PNG picture, and prints where that is. PATH is a snapshot, a\n"
                "probes.h5, a sweep's folder, or a run's folder: its last snapshot, with its\n"
                "probes and monitors.\n",
            .examples = "  halocline plot runs/mhd-001 --field u.x --slice z=0.5\n"
                        "  halocline plot runs/maxwell-001 --range -0.01:0.01 --output ez.png\n"
                        "  ffmpeg -i \"$(halocline plot runs/maxwell-001 --frames)\" ez.mp4\n",
        },
    [DIFF] =
        {
            .name = "diff",
            .arguments = " A B [options]",
            .summary = "compare the fields or the probes of two runs",
            .details =
                "Prints the largest and the rms difference in each field. A and B are snapshots,\n"
                "runs' folders (their last snapshots), or two probes.h5. A field passes if\n"
                "largest <= atol + rtol * scale, where scale is its largest magnitude.\n"
                "Exit status: 0 all pass, 1 they differ, 2 wrong usage or input.\n",
            .examples = "  halocline diff runs/mhd-001 runs/mhd-002\n"
                        "  halocline diff f32/probes.h5 f64/probes.h5 --rtol 1e-4 --json\n",
        },
    [INFO] =
        {
            .name = "info",
            .arguments = "",
            .summary = "describe this build, its MPI and the devices it finds",
            .details = "Describes this build, its MPI, and the compilers and devices that a run\n"
                       "would use.\n",
            .examples = "  halocline info\n"
                        "  mpirun -n 4 halocline info\n",
        },
    [MODELS] =
        {
            .name = "models",
            .arguments = " [NAME]",
            .summary = "list the bundled models, or print one",
            .details =
                "Lists the bundled models. With NAME, prints that model's text, which shows\n"
                "its parameters and is a start for a model of your own.\n",
            .examples = "  halocline models gray_scott > mine.halo\n"
                        "  halocline models fd      # a library that models use\n",
        },
};

const option_spec options[OPTION_COUNT] = {
    [OPT_SIZE] = {MODEL_GROUP, "size", "NXxNYxNZ", "cells along each axis: 512x256, or 64x64x32"},
    [OPT_MESH] = {MODEL_GROUP, "mesh", "FILE", "Gmsh or points; or lattice, jittered or random"},
    [OPT_STEPS] = {MODEL_GROUP, "steps", "N", "take N steps, unless the model stops sooner"},
    [OPT_UNTIL] = {MODEL_GROUP, "until", "TIME", "step until the model's time reaches TIME"},
    [OPT_REPORT] = {MODEL_GROUP, "report", "N", "record monitors and look for NaN every N steps"},
    [OPT_SET] = {MODEL_GROUP, "set", "NAME=VALUE", "change a parameter, or dt; may be repeated"},
    [OPT_PRECISION] = {MODEL_GROUP, "precision", "f32|f64", "precision of the fields"},
    [OPT_LOAD] = {MODEL_GROUP, "load", "FIELD=FILE[:DATASET]",
                  "start a field from .npy, CSV or HDF5; repeatable"},
    [OPT_BACKEND] = {SPEED_GROUP, "backend", "auto|cpu|cuda", "auto uses a GPU if there is one"},
    [OPT_THREADS] = {SPEED_GROUP, "threads", "N", "CPU threads per rank (default: its share)"},
    [OPT_SPLIT] = {SPEED_GROUP, "split", "PxQxR", "blocks along each axis (default: one per rank)"},
    [OPT_FUSE] = {SPEED_GROUP, "fuse", "auto|N", "steps per pass over memory"},
    [OPT_TRANSPORT] = {SPEED_GROUP, "transport", "NAME",
                       "auto, mpi, gpu-mpi, nccl, ipc or nvshmem"},
    [OPT_NO_OVERLAP] = {SPEED_GROUP, "no-overlap", NULL,
                        "exchange ghosts before computing, not meanwhile"},
    [OPT_SWEEP] = {SWEEP_GROUP, "sweep", "NAME=FIRST:STEP:LAST",
                   "a run for each value of a parameter"},
    [OPT_OUTPUT] = {OUTPUT_GROUP, "output", "DIR",
                    "where to write (default: a new runs/MODEL-001)"},
    [OPT_NO_OUTPUT] = {OUTPUT_GROUP, "no-output", NULL, "write no files"},
    [OPT_EVERY] = {OUTPUT_GROUP, "every", "N", "a snapshot every N steps, besides the last"},
    [OPT_EVERY_TIME] = {OUTPUT_GROUP, "every-time", "T", "a snapshot every T of the model's time"},
    [OPT_RESUME] = {OUTPUT_GROUP, "resume", NULL, "go on from the latest snapshot in DIR"},
    [OPT_OVERWRITE] = {OUTPUT_GROUP, "overwrite", NULL, "replace an earlier run's files in DIR"},
    [OPT_JSON] = {OUTPUT_GROUP, "json", NULL, "print the results as one JSON object"},
    [OPT_EMIT] = {CHECK_GROUP, "emit", NULL, "print the kernels' source instead of the plan"},
    [OPT_WEAK] = {BENCH_GROUP, "weak", NULL, "weak scaling: the size is that of each block"},
    [OPT_REPEATS] = {BENCH_GROUP, "repeats", "N", "take the best of N runs (default: 3)"},
    [OPT_CSV] = {BENCH_GROUP, "csv", NULL, "print CSV instead of a table"},
    [OPT_PLOT_FIELD] = {PLOT_GROUP, "field", "NAME", "the field, or a component: u.x or f(4)"},
    [OPT_PROBE] = {PLOT_GROUP, "probe", "NAME", "draw only this probe, or component"},
    [OPT_SLICE] = {PLOT_GROUP, "slice", "AXIS[=AT]", "one plane: z (the middle), z=0.25 or k=12"},
    [OPT_RANGE] = {PLOT_GROUP, "range", "LOW:HIGH", "the values at the ends of the colour bar"},
    [OPT_FRAMES] = {PLOT_GROUP, "frames", NULL, "a picture for each snapshot, on one range"},
    [OPT_PLOT_OUTPUT] = {PLOT_GROUP, "output", "FILE.png|DIR",
                         "default: a new plot-001.png or frames-001"},
    [OPT_PLOT_OVERWRITE] = {PLOT_GROUP, "overwrite", NULL,
                            "replace that file, or the frames in DIR"},
    [OPT_DIFF_FIELD] = {DIFF_GROUP, "field", "NAME", "only this field or probe; may be repeated"},
    [OPT_ATOL] = {DIFF_GROUP, "atol", "X", "absolute tolerance (default: 0)"},
    [OPT_RTOL] = {DIFF_GROUP, "rtol", "X", "tolerance relative to the scale (default: 0)"},
    [OPT_ANY_STEP] = {DIFF_GROUP, "any-step", NULL, "allow A and B to be at different steps"},
    [OPT_DIFF_JSON] = {DIFF_GROUP, "json", NULL, "print the comparison as one JSON object"},
    [OPT_HELP] = {GENERAL_GROUP, "help", NULL, "show this help"},
    [OPT_VERSION] = {GENERAL_GROUP, "version", NULL, "show the version"},
};

const char *const backend_names[] = {
    [HC_AUTO_BACKEND] = "auto", [HC_CPU] = "cpu", [HC_CUDA] = "cuda", NULL};
const char *const precision_names[] = {"f32", "f64", NULL};

static const struct {
    const char *heading;
    unsigned commands; // a bit for each that takes the group
} groups[] = {
    [MODEL_GROUP] = {"The problem", 1 << RUN | 1 << CHECK | 1 << BENCH},
    [SPEED_GROUP] = {"Speed (none of these changes a bit of the results)",
                     1 << RUN | 1 << CHECK | 1 << BENCH},
    [SWEEP_GROUP] = {"Several runs", 1 << RUN},
    [OUTPUT_GROUP] = {"Output", 1 << RUN},
    [CHECK_GROUP] = {"Output", 1 << CHECK},
    [BENCH_GROUP] = {"The benchmark", 1 << BENCH},
    [PLOT_GROUP] = {"The picture", 1 << PLOT},
    [DIFF_GROUP] = {"The comparison", 1 << DIFF},
    [GENERAL_GROUP] = {"General", ~0U},
};

bool command_takes(command_id command, option_id option)
{
    return groups[options[option].group].commands >> command & 1;
}

static void print_option(const option_spec *option)
{
    enum { COLUMN = 31 };
    const int used = printf("  --%s %s", option->name, option->value ? option->value : "");
    printf("%*s%s\n", COLUMN - used, "", option->help);
}

void print_help(command_id command)
{
    const command_spec *spec = &commands[command];
    printf("Usage: halocline %s%s\n\n%s", spec->name, spec->arguments, spec->details);
    if (command == NO_COMMAND) {
        puts("\nCommands:");
        for (command_id c = RUN; c < COMMAND_COUNT; c++)
            printf("  %-8s%s\n", commands[c].name, commands[c].summary);
    }
    for (option_id o = 0; o < OPTION_COUNT; o++) {
        if (!command_takes(command, o)) continue;
        if (o == 0 || options[o].group != options[o - 1].group)
            printf("\n%s:\n", groups[options[o].group].heading);
        print_option(&options[o]);
    }
    printf("\nExamples:\n%s", spec->examples);
}
