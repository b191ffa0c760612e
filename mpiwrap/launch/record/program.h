/* Looks at a program's file for what would keep the wrapper out of it. */
#ifndef MT_LAUNCH_RECORD_PROGRAM_H
#define MT_LAUNCH_RECORD_PROGRAM_H

/* Why the dynamic linker will ignore a preload for this command; NULL if there is no such reason.
 */
const char *mt_program_preload_obstacle(const char *command);

#endif
