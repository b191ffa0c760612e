#include "loader/module.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uintptr_t dynamic_value(const mt_module *module, Elf64_Sxword tag, size_t skipped)
{
    for (const Elf64_Dyn *entry = module->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag && skipped-- == 0)
            return entry->d_un.d_val;
    return 0;
}

/* The dynamic linker adds the base in place, except where the dynamic section is read-only. */
static const void *dynamic_table(const mt_module *module, Elf64_Sxword tag)
{
    uintptr_t address = dynamic_value(module, tag, 0);
    return (void *)(address && address < module->base ? address + module->base : address);
}

static const Elf64_Phdr *segment_at(const mt_module *module, Elf64_Word type, uintptr_t address)
{
    for (const Elf64_Phdr *each = module->segments; each < module->segments + module->segment_count;
         each++)
        if (each->p_type == type && address - module->base - each->p_vaddr < each->p_memsz)
            return each;
    return NULL;
}

mt_module mt_module_read(const struct dl_phdr_info *info)
{
    mt_module module = {.path = info->dlpi_name,
                        .base = info->dlpi_addr,
                        .segments = info->dlpi_phdr,
                        .segment_count = info->dlpi_phnum};
    for (int i = 0; i < module.segment_count; i++)
        if (module.segments[i].p_type == PT_DYNAMIC)
            module.dynamic = (const Elf64_Dyn *)(module.base + module.segments[i].p_vaddr);
    module.symbols = dynamic_table(&module, DT_SYMTAB);
    module.names = dynamic_table(&module, DT_STRTAB);
    module.gnu_hash = dynamic_table(&module, DT_GNU_HASH);
    module.old_hash = module.gnu_hash ? NULL : dynamic_table(&module, DT_HASH);
    return module;
}

bool mt_module_holds(const mt_module *module, const void *address)
{
    return segment_at(module, PT_LOAD, (uintptr_t)address);
}

const char *mt_module_soname(const mt_module *module)
{
    uintptr_t offset = dynamic_value(module, DT_SONAME, 0);
    return offset ? module->names + offset : basename(module->path);
}

const char *mt_module_needed(const mt_module *module, size_t index)
{
    uintptr_t offset = dynamic_value(module, DT_NEEDED, index);
    return offset ? module->names + offset : NULL;
}

/* ---- Definitions. ---- */

uint32_t mt_symbol_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

static uint32_t old_symbol_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

/* A bucket has the index of its first symbol; a chain word is a hash, with bit 0 on the last. */
typedef struct {
    uint32_t bucket_count, first_symbol;
    const uint32_t *buckets, *chains;
} gnu_table;

static gnu_table read_gnu_table(const uint32_t *words)
{
    const uint32_t *buckets = words + 4 + 2 * words[2]; /* after the Bloom filter */
    return (gnu_table){words[0], words[1], buckets, buckets + words[0]};
}

static bool is_defined(const Elf64_Sym *symbol, int type)
{
    return symbol->st_shndx != SHN_UNDEF && symbol->st_value &&
           ELF64_ST_TYPE(symbol->st_info) == type;
}

static void *address_if(const mt_module *module, uint32_t index, const char *name, int type)
{
    const Elf64_Sym *symbol = &module->symbols[index];
    return is_defined(symbol, type) && !strcmp(module->names + symbol->st_name, name)
               ? (void *)(module->base + symbol->st_value)
               : NULL;
}

/* The Bloom filter, which spares most modules a look at their buckets. */
static bool may_define(const uint32_t *words, uint32_t hash)
{
    uint64_t bits = words[2] ? ((const uint64_t *)(words + 4))[hash / 64 & (words[2] - 1)] : 0;
    return bits >> hash % 64 & bits >> (hash >> words[3]) % 64 & 1;
}

static void *find_by_gnu_hash(const mt_module *module, const char *name, int type)
{
    uint32_t hash = mt_symbol_hash(name);
    if (!may_define(module->gnu_hash, hash))
        return NULL;
    gnu_table table = read_gnu_table(module->gnu_hash);
    void *found = NULL;
    for (uint32_t i = table.bucket_count ? table.buckets[hash % table.bucket_count] : 0;
         i && !found;) {
        uint32_t word = table.chains[i - table.first_symbol];
        if ((word | 1) == (hash | 1))
            found = address_if(module, i, name, type);
        i = word & 1 ? 0 : i + 1;
    }
    return found;
}

static void *find_by_old_hash(const mt_module *module, const char *name, int type)
{
    uint32_t bucket_count = module->old_hash[0];
    const uint32_t *buckets = module->old_hash + 2, *chains = buckets + bucket_count;
    void *found = NULL;
    for (uint32_t i = bucket_count ? buckets[old_symbol_hash(name) % bucket_count] : 0; i && !found;
         i = chains[i])
        found = address_if(module, i, name, type);
    return found;
}

static void *find(const mt_module *module, const char *name, int type)
{
    return module->gnu_hash   ? find_by_gnu_hash(module, name, type)
           : module->old_hash ? find_by_old_hash(module, name, type)
                              : NULL;
}

void *mt_module_function(const mt_module *module, const char *name)
{
    return find(module, name, STT_FUNC);
}

void *mt_module_variable(const mt_module *module, const char *name)
{
    return find(module, name, STT_OBJECT);
}

/* Only the hash table tells: its last chain ends at the last symbol. */
static size_t count_symbols(const mt_module *module)
{
    if (!module->gnu_hash)
        return module->old_hash ? module->old_hash[1] : 0;
    gnu_table table = read_gnu_table(module->gnu_hash);
    uint32_t last = 0;
    for (uint32_t i = 0; i < table.bucket_count; i++)
        last = table.buckets[i] > last ? table.buckets[i] : last;
    if (last < table.first_symbol)
        return table.first_symbol;
    while (!(table.chains[last - table.first_symbol] & 1))
        last++;
    return last + 1;
}

bool mt_module_exports(const mt_module *module, mt_name_test *matches, const void *context)
{
    for (size_t i = 1, count = count_symbols(module); i < count; i++)
        if (is_defined(&module->symbols[i], STT_FUNC) &&
            matches(module->names + module->symbols[i].st_name, context))
            return true;
    return false;
}

void mt_module_each_function(const mt_module *module,
                             void (*take)(const char *name, const void *code, size_t bytes,
                                          void *context),
                             void *context)
{
    for (size_t i = 1, count = count_symbols(module); i < count; i++) {
        const Elf64_Sym *symbol = &module->symbols[i];
        if (is_defined(symbol, STT_FUNC))
            take(module->names + symbol->st_name, (void *)(module->base + symbol->st_value),
                 symbol->st_size, context);
    }
}

bool mt_module_imports(const mt_module *module, mt_name_test *matches, const void *context)
{
    for (size_t i = 1, count = count_symbols(module); i < count; i++)
        if (module->symbols[i].st_shndx == SHN_UNDEF &&
            matches(module->names + module->symbols[i].st_name, context))
            return true;
    return false;
}

/* ---- Slots. ---- */

typedef struct {
    const mt_module *module;
    mt_import_choice *choose;
    void *context;
    uintptr_t opened, opened_bytes; /* the pages that we have made writable */
    bool failed;
} rebinding;

/* After relocating a module, the dynamic linker protects the whole pages of its RELRO segment. */
static bool make_writable(rebinding *work, uintptr_t slot)
{
    const Elf64_Phdr *relro = segment_at(work->module, PT_GNU_RELRO, slot);
    if (!relro || work->opened)
        return true;
    uintptr_t page_mask = -(uintptr_t)getpagesize(), start = work->module->base + relro->p_vaddr;
    uintptr_t bytes = ((start + relro->p_memsz) & page_mask) - (start & page_mask);
    if (mprotect((void *)(start & page_mask), bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    work->opened = start & page_mask;
    work->opened_bytes = bytes;
    return true;
}

static void store(rebinding *work, uintptr_t slot, uintptr_t value)
{
    const Elf64_Phdr *segment = segment_at(work->module, PT_LOAD, slot);
    if (segment && segment->p_flags & PF_W && make_writable(work, slot))
        __atomic_store_n((uintptr_t *)slot, value, __ATOMIC_RELEASE);
    else
        work->failed = true;
}

static bool finish(const rebinding *work)
{
    if (work->opened)
        mprotect((void *)work->opened, work->opened_bytes, PROT_READ);
    return !work->failed;
}

bool mt_module_store(const mt_module *module, void **slot, void *value)
{
    rebinding work = {.module = module};
    store(&work, (uintptr_t)slot, (uintptr_t)value);
    return finish(&work);
}

static void rebind_slot(rebinding *work, const Elf64_Rela *relocation, bool may_be_lazy)
{
    const mt_module *module = work->module;
    const Elf64_Sym *symbol = &module->symbols[ELF64_R_SYM(relocation->r_info)];
    uintptr_t slot = module->base + relocation->r_offset;
    /* A slot at the symbol's own address is a copied variable, and no pointer. */
    if (slot % sizeof(void *) || symbol->st_value == relocation->r_offset ||
        ELF64_ST_TYPE(symbol->st_info) == STT_TLS)
        return;
    mt_import import = {.name = module->names + symbol->st_name,
                        .address = (void *)(*(uintptr_t *)slot - relocation->r_addend),
                        .is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK};
    /* Until it is bound, a slot leads back into the module's own PLT. */
    import.is_unbound = may_be_lazy && mt_module_holds(module, import.address) &&
                        (uintptr_t)import.address != module->base + symbol->st_value;
    if (may_be_lazy && !segment_at(module, PT_GNU_RELRO, slot))
        import.open_slot = (void **)slot;
    void *chosen = work->choose(&import, work->context);
    if (chosen != import.address)
        store(work, slot, (uintptr_t)chosen + relocation->r_addend);
}

static void rebind_table(rebinding *work, Elf64_Sxword tag, Elf64_Sxword size_tag)
{
    const Elf64_Rela *table = dynamic_table(work->module, tag);
    size_t count = table ? dynamic_value(work->module, size_tag, 0) / sizeof *table : 0;
    /* The relative ones come first, have no symbol, and can be millions. */
    for (size_t i = tag == DT_RELA ? dynamic_value(work->module, DT_RELACOUNT, 0) : 0; i < count;
         i++)
        if (ELF64_R_SYM(table[i].r_info))
            rebind_slot(work, &table[i], tag == DT_JMPREL);
}

bool mt_module_rebind(const mt_module *module, mt_import_choice *choose, void *context)
{
    rebinding work = {.module = module, .choose = choose, .context = context};
    rebind_table(&work, DT_JMPREL, DT_PLTRELSZ);
    rebind_table(&work, DT_RELA, DT_RELASZ);
    return finish(&work);
}
