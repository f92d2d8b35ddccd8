#include "generators.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "later.h"
#include "phases.h"
#include "recogniser.h"
#include "util.h"
#include "workload.h"

enum { MAX_PATCHES = 1 << 20, MAX_WIPED_BYTES = 64 * 1024 };

static const struct recogniser *const recognisers[] = {&openssl_generators, &bsd_generators, &jvm_generators,
                                                       &node_generators,    &go_generators,  &redis_generators};
static bool applies[COUNT(recognisers)];

/* What each clone writes. Shared with the child that fills it. */
static struct {
    size_t count;
    struct patch {
        uint64_t address;
        uint32_t length;
        pid_t pid;
        bool random; /* or else zeros */
    } list[MAX_PATCHES];
} *patches;

static bool add_patch(const struct process *process, uint64_t address, uint32_t length, bool random) {
    errno = 0;
    if (patches->count == MAX_PATCHES) return fail("the workload has too many random generators");
    patches->list[patches->count++] = (struct patch){address, length, process->pid, random};
    return true;
}

bool refill_in_clones(const struct process *process, uint64_t address, uint32_t length) {
    return add_patch(process, address, length, true);
}

/*
 * BoringSSL, AWS-LC and s2n reseed when they find their MADV_WIPEONFORK page empty. Locked memory with that advice
 * holds keys, as in MongoDB, and large memory holds data: a clone needs both. The kernel itself renews the droppable
 * pages of the vDSO's getrandom.
 */
static bool is_fork_detector(const struct mapping *mapping) {
    return mapping->wipe_on_fork && !mapping->locked && !mapping->droppable &&
           mapping->end - mapping->start <= MAX_WIPED_BYTES;
}

static bool look(struct process *process, const struct page *page) {
    for (size_t i = 0; i < COUNT(recognisers); i++) {
        if (applies[i] && !recognisers[i]->look(process, page)) return false;
    }
    return true;
}

static bool search_mappings(struct process *process, bool is_static) {
    for (size_t i = 0; i < process->mapping_count; i++) {
        const struct mapping *mapping = &process->mappings[i];
        if (!mapping->private_writable || !mapping->written || mapping->is_static != is_static) continue;
        if (is_fork_detector(mapping) ? !add_patch(process, mapping->start, mapping->end - mapping->start, false)
                                      : !inspect_pages(process, mapping, look))
            return false;
    }
    return true;
}

static bool search(struct process *process) {
    for (size_t i = 0; i < COUNT(recognisers); i++)
        applies[i] = !recognisers[i]->begin || recognisers[i]->begin(process);
    if (!search_mappings(process, true) || !search_mappings(process, false)) return false;
    for (size_t i = 0; i < COUNT(recognisers); i++) {
        if (applies[i] && recognisers[i]->end && !recognisers[i]->end(process)) return false;
    }
    return true;
}

static bool search_process(pid_t pid) {
    struct process process;
    bool searched = inspect_open(&process, pid) && search(&process);
    inspect_close(&process);
    return searched;
}

static bool search_workload(struct reader *unused UNUSED) { return workload_each_process(search_process); }

bool generators_find(void) {
    /* A fresh list, since the child of a request that was given up may still write to the last. */
    generators_forget();
    patches = mmap(NULL, sizeof *patches, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (patches == MAP_FAILED) return patches = NULL, fail("allocate");
    /* So that no clone takes a page fault to read it. */
    patches->count = 0;
    return later(search_workload, NULL);
}

static bool apply(const struct patch *patch) {
    uint8_t bytes[PAGE_BYTES];
    for (uint32_t done = 0, piece; done < patch->length; done += piece) {
        piece = patch->length - done < sizeof bytes ? patch->length - done : sizeof bytes;
        if (!patch->random) memset(bytes, 0, piece);
        if (patch->random && getrandom(bytes, piece, 0) != (ssize_t)piece) return fail("draw random bytes");
        if (!poke(&(struct process){.pid = patch->pid}, patch->address + done, bytes, piece)) return false;
    }
    return true;
}

bool generators_renew(void) {
    if (!patches || patches->count == 0) return true;
    for (size_t i = 0; i < patches->count; i++) {
        if (!apply(&patches->list[i])) return false;
    }
    patches->count = 0;
    return phase_end(&phases, "renew the generators");
}

void generators_forget(void) {
    if (patches) munmap(patches, sizeof *patches);
    patches = NULL;
}
