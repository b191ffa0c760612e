/* mpitally jobs LOGDIR */
#ifndef MT_CLI_JOBS_JOBS_H
#define MT_CLI_JOBS_JOBS_H

int mt_jobs_command(int argc, char **argv);

#endif
