/* Replaces Ramet's lines in a file that the workload may have edited, and keeps the rest. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/*
 * Copies `in` to `out`. A line that `before` has and `after` lacks gives way to its successor, along with whatever
 * words were added to it. One that was removed stays so, unless `required`.
 */
void own_lines_replace(FILE *in, FILE *out, const char *before, const char *after, bool required);
