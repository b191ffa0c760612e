/* The headlines that tell of the program rather than of MPI. Each adds a line, or none. */
#ifndef MT_VIEWS_PROGRAM_LINES_H
#define MT_VIEWS_PROGRAM_LINES_H

#include "views/lines.h"
#include "views/report.h"

/* Each mt_doing as readers see it. */
extern const char *const mt_state_words[];

void mt_tell_losses(const mt_report *report, mt_lines *lines);
void mt_tell_states(const mt_report *report, mt_lines *lines);
void mt_tell_groups(const mt_report *report, mt_lines *lines);
void mt_tell_loop(const mt_report *report, mt_lines *lines);
void mt_tell_files(const mt_report *report, mt_lines *lines);
void mt_tell_memory(const mt_report *report, mt_lines *lines);
void mt_tell_startup(const mt_report *report, mt_lines *lines);
void mt_tell_energy(const mt_report *report, mt_lines *lines);

#endif
