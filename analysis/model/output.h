/* A file that the user names for a command's output. It never takes the place of a trace. */
#ifndef MT_MODEL_OUTPUT_H
#define MT_MODEL_OUTPUT_H

#include <stdio.h>

#include "model/job.h"

typedef struct {
    FILE *stream;
    char path[PATH_MAX]; /* to show */
} mt_output;

/* "-" is standard output, and a directory gets a file that has the run's name and the suffix. */
mt_status mt_output_open(mt_output *output, const mt_job *job, const char *path,
                         const char *suffix);

/* Takes the status of the writing, and returns that of the whole. A failure removes the file. */
mt_status mt_output_close(mt_output *output, mt_status status);

/* MT_ERR_CONFLICT if the path is a file of any run, or would be taken for one: by its name, by
 * where it leads, or by what it holds. mt_output_open asks this itself. */
mt_status mt_output_check(const mt_job *job, const char *path);

#endif
