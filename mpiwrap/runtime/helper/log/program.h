/* The name under which a centre's list groups a job. */
#ifndef MT_RUNTIME_HELPER_LOG_PROGRAM_H
#define MT_RUNTIME_HELPER_LOG_PROGRAM_H

#include <stddef.h>
#include <sys/types.h>

/* The program's name without its folder, and an interpreter's script after it: "python3 flow.py".
 */
void mt_program_name(pid_t process, char *name, size_t size);

#endif
