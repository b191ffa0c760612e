/* Which of the application's references to MPI get a stub in place of the function. */
#ifndef MT_LOADER_REDIRECT_H
#define MT_LOADER_REDIRECT_H

#include "loader/libraries.h"

/* For an MPI name that `user` refers to, and that the dynamic linker resolves to `target`: the stub
 * to call instead, or `target` again. */
void *mt_redirect(mt_libraries all, mt_library *user, const char *name, void *target);

/* What the dynamic linker would resolve the name to for `user`; NULL if nothing, or if it cannot be
 * told. `find_global` is dlsym(RTLD_DEFAULT, ...), and is only called if several define the name.
 */
typedef void *mt_global_finder(const char *name, void *context);
void *mt_redirect_predict(mt_libraries all, mt_library *user, const char *name,
                          mt_global_finder *find_global, void *context);

#endif
