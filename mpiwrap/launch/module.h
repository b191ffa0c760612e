/* The program and its shared libraries, as the dynamic loader has mapped them (64-bit ELF). */
#ifndef MT_LAUNCH_MODULE_H
#define MT_LAUNCH_MODULE_H

#include <link.h>
#include <stdbool.h>

typedef struct link_map mt_module;

/* NULL if the address is in none. */
mt_module *mt_module_at(const void *address);

/* The program; l_next leads on to the libraries. */
mt_module *mt_module_first(void);

/* Looks in the module and the libraries that it needs; for the program, in all global ones. */
void *mt_module_find(const mt_module *module, const char *symbol);

/* Offers `choose` each symbol that the module imports, with what its slot holds now (not yet the
 * symbol's address, if binding is lazy), and stores any answer but NULL in the slot. Returns false
 * if a slot could not be written. */
bool mt_module_rebind(const mt_module *module,
                      void *(*choose)(const mt_module *module, const char *symbol, void *bound));

/* Makes the loader pass over the module's definitions of the symbols that `matches` picks. */
bool mt_module_hide(const mt_module *module, bool (*matches)(const char *symbol));

#endif
