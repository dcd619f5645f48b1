// What the tests of files share: ranks, a folder that they all see, and arrays to put in it.
#pragma once

#include "testing.h"

#include <stdlib.h>

#include "comm/comm.h"
#include "files.h"
#include "io/disk.h"
#include "io/piece.h"

extern hc_comm *comm;

// The set-up and tear-down of a group of tests.
int open_scratch(void **state);
int close_scratch(void **state);

const char *scratch_folder(void);

/// A path in the folder that is the same on all ranks.
hc_path shared_path(const char *name);

/// A path in the folder that is this rank's own.
hc_path own_path(const char *name);

/// How many names in the folder contain `part`, once all ranks have come this far.
int count_files(const char *part);

/// Lets files grow to only `bytes`; a negative number lifts the limit.
void limit_file_size(int64_t bytes);

enum { MAX_BOXES = 12 };

/// This rank's share of an array cut into uneven boxes. Rank 1 gets none.
hc_piece deal_boxes(int dim, const int64_t size[HC_AXES], int element_bytes,
                    hc_box boxes[MAX_BOXES]);

/// The piece's values, each `scale` times its index in the whole array. The caller frees them.
void *numbered_values(const hc_piece *piece, double scale);

/// Fails unless hc_array_read() gives the piece those values.
void assert_reads_numbered(const char *path, const char *dataset, const hc_piece *piece,
                           double scale);
