/* Making and destroying event sets, and changing what they hold. */
#ifndef MT_PAPI_SET_CONTENTS_H
#define MT_PAPI_SET_CONTENTS_H

void mt_papi_sets_destroy(void);
/* Those that the calling thread created and no other has taken. */
void mt_papi_sets_destroy_own(void);

#endif
