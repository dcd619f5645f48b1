// The known name that is nearest to a misspelt one.
#include "base/suggestion.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST = 64, SHORTEST_ABBREVIATION = 3 };

// <ctype.h> would follow the caller's locale.
static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static bool same_letter(char a, char b) { return lower(a) == lower(b); }

// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
static int edit_distance(const char *a, int rows, const char *b, int columns)
{
    int costs[3][LONGEST + 1] = {{0}}; // the last three rows
    for (int r = 0; r <= rows; r++) {
        int *row = costs[r % 3];
        const int *above = costs[(r + 2) % 3], *two_above = costs[(r + 1) % 3];
        for (int c = 0; c <= columns; c++) {
            row[c] = r + c;
            if (!r || !c) continue;
            int best = above[c - 1] + !same_letter(a[r - 1], b[c - 1]);
            if (above[c] < best) best = above[c] + 1;
            if (row[c - 1] < best) best = row[c - 1] + 1;
            const bool swapped = r > 1 && c > 1 && same_letter(a[r - 1], b[c - 2]) &&
                                 same_letter(a[r - 2], b[c - 1]);
            if (swapped && two_above[c - 2] < best) best = two_above[c - 2] + 1;
            row[c] = best;
        }
    }
    return costs[rows % 3][columns];
}

bool hc_suggestion_offer(hc_suggestion *suggestion, const char *candidate)
{
    const int wanted = (int)strnlen(suggestion->wanted, LONGEST + 1);
    const int offered = (int)strnlen(candidate, LONGEST + 1), most = (wanted + 1) / 3;
    if (wanted > LONGEST || offered > LONGEST) return false;
    const int distance = edit_distance(suggestion->wanted, wanted, candidate, offered);
    const bool abbreviates =
        wanted >= SHORTEST_ABBREVIATION && !strncmp(candidate, suggestion->wanted, wanted);
    if (distance > most && !abbreviates) return false;
    if (suggestion->best && distance >= suggestion->distance) return false;
    suggestion->best = candidate;
    suggestion->distance = distance;
    return true;
}

hc_hint hc_did_you_mean(const hc_suggestion *suggestion)
{
    hc_hint hint = {""};
    if (suggestion->best)
        snprintf(hint.text, sizeof hint.text, "; did you mean '%.*s'?", LONGEST, suggestion->best);
    return hint;
}
