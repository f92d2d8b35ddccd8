#include "later.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util.h"

enum { SLOTS = 8, MESSAGE_BYTES = 1024 };

static struct job {
    uint64_t request;
    pid_t pid;
    enum later_state state;
    char *message; /* shared with the child */
} jobs[SLOTS];

static uint64_t current;

void later_begin(uint64_t request) { current = request; }

bool later(bool (*work)(struct reader *payload), struct reader *payload) {
    struct job *job = NULL;
    for (struct job *each = jobs; each < jobs + SLOTS; each++) {
        if (each->pid == 0 && (!job || each->request < job->request)) job = each;
    }
    errno = EBUSY;
    if (!job) return fail("take another request");
    if (job->message) munmap(job->message, MESSAGE_BYTES);
    *job = (struct job){0};
    char *message = mmap(NULL, MESSAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (message == MAP_FAILED) return fail("allocate");
    job->message = message;
    pid_t pid = fork();
    if (pid == 0) {
        if (work(payload)) _exit(0);
        snprintf(message, MESSAGE_BYTES, "%s", last_failure());
        _exit(1);
    }
    if (pid < 0) return fail("start a process");
    *job = (struct job){current, pid, STILL_RUNNING, message};
    return true;
}

enum later_state later_state(uint64_t request, const char **failure) {
    for (struct job *job = jobs; job < jobs + SLOTS; job++) {
        if (job->request != request) continue;
        if (job->state == FAILED) *failure = *job->message ? job->message : "a step of the agent was killed";
        return job->state;
    }
    return NOT_DEFERRED;
}

uint64_t later_process_ended(pid_t pid, int wait_status) {
    for (struct job *job = jobs; job < jobs + SLOTS; job++) {
        if (job->pid != pid) continue;
        job->pid = 0;
        job->state = wait_status == 0 ? SUCCEEDED : FAILED;
        return job->request;
    }
    return 0;
}

void later_forget(void) {
    for (struct job *job = jobs; job < jobs + SLOTS; job++) job->request = 0;
}
