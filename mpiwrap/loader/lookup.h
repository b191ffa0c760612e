/* dlsym for a process that has an MPI library: ctypes, Julia and R find MPI's functions by it. */
#ifndef MT_LOADER_LOOKUP_H
#define MT_LOADER_LOOKUP_H

/* What to put in a slot of dlsym; NULL if there is nothing. Call it from mt_libraries_visit. */
void *mt_lookup_stub(void);

#endif
