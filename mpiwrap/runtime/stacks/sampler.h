/* Samples every thread's stack and state over the wall time, from a thread of the tool's own, which
 * also gives the probes their ticks. */
#ifndef MT_RUNTIME_STACKS_SAMPLER_H
#define MT_RUNTIME_STACKS_SAMPLER_H

/* Before the list of threads starts, in a section. */
void mt_sampler_prepare(void);

/* When the wall time has begun. */
void mt_sampler_start(void);

/* Reads the samples so far, while their code is still loaded. */
void mt_sampler_catch_up(void);

/* When the wall time has ended, in a section. */
void mt_sampler_stop(void);

#endif
