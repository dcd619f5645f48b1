#include "scratch_folder.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "scratch-XXXXXX";

int enter_scratch_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

int leave_scratch_folder(void **state)
{
    (void)state;
    DIR *listing = opendir(".");
    if (!listing) return -1;
    for (const struct dirent *entry; (entry = readdir(listing));) unlink(entry->d_name);
    closedir(listing);
    return chdir("..") ? -1 : rmdir(folder);
}
