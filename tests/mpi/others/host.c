/* host MODE LIBRARY...: has no MPI itself. It opens each library as "local", "global", "deep" or
 * "now" (local, and bound at once), and calls its `run`. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    int mode = !strcmp(argv[1], "global") ? RTLD_LAZY | RTLD_GLOBAL
               : !strcmp(argv[1], "deep") ? RTLD_LAZY | RTLD_DEEPBIND
               : !strcmp(argv[1], "now")  ? RTLD_NOW
                                          : RTLD_LAZY;
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], mode);
        void (*run)(void) = library ? (void (*)(void))dlsym(library, "run") : NULL;
        if (!run) {
            puts(dlerror());
            return 1;
        }
        run();
    }
    return 0;
}
