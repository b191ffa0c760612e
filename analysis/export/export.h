/* `mpitally export`: a job's timeline for other viewers. docs/viewing.md describes it. */
#ifndef MT_EXPORT_EXPORT_H
#define MT_EXPORT_EXPORT_H

/* argv[0] is "mpitally export". Returns the exit status. */
int mt_export_command(int argc, char **argv);

#endif
