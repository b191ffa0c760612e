#include "adapter/fortran/binding.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "launch/module.h"

enum { MAX_LIBRARIES = 8, EXIT_SYMBOL_MISSING = 127 };

static void *libraries[MAX_LIBRARIES];

static void *find_wrapper(const char *function)
{
    const mt_module *wrapper = mt_module_at(libraries);
    void *address = mt_module_find(wrapper, function);
    return address && mt_module_at(address) == wrapper ? address : NULL;
}

bool mt_binding_is_wrapped(const char *function)
{
    return find_wrapper(function);
}

/* If the wrapper came with a plug-in that was loaded privately, a binding library sees neither the
 * wrapper nor the plug-in's common blocks by itself. So those imports are set too. */
static void *choose_import(const mt_module *module, const char *symbol, void *bound)
{
    (void)module, (void)bound;
    for (const mt_common_block *block = mt_common_blocks; block->name; block++)
        if (!strcmp(symbol, block->name))
            return block->address;
    /* C names mix cases; in capitals they are Fortran routines and variables. */
    const char *function = symbol + (*symbol == 'P');
    bool is_c_name =
        !strncmp(function, "MPI", 3) && strpbrk(function, "abcdefghijklmnopqrstuvwxyz");
    return is_c_name ? find_wrapper(function) : NULL;
}

static void load_libraries(void)
{
    for (int i = 0; i < MAX_LIBRARIES && mt_binding_files[i].soname; i++) {
        const mt_binding_file *file = &mt_binding_files[i];
        libraries[i] = dlopen(file->soname, RTLD_LAZY);
        if (!libraries[i])
            libraries[i] = dlopen(file->path, RTLD_LAZY);
        mt_module *module;
        if (libraries[i] && dlinfo(libraries[i], RTLD_DI_LINKMAP, &module) == 0 &&
            !mt_module_rebind(module, choose_import))
            mt_say("cannot redirect %s (%m), so Fortran calls may go unrecorded", file->soname);
    }
}

void *mt_binding_find(const char *symbol)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libraries);
    void *target = dlsym(RTLD_NEXT, symbol);
    for (int i = 0; !target && i < MAX_LIBRARIES; i++)
        target = libraries[i] ? dlsym(libraries[i], symbol) : NULL;
    if (!target) {
        mt_say("cannot find %s: MPI's Fortran library %s is missing or has changed", symbol,
               mt_binding_files[0].soname);
        _exit(EXIT_SYMBOL_MISSING);
    }
    dlerror(); /* the application must not find our failures there */
    return target;
}
