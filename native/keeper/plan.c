/*
 * Reads the plan from the arguments. Lists are counted, so no value needs quoting:
 *
 *   vmm|restart|helper|helper-inside  COUNT ARGUMENT...  COUNT VARIABLE...
 *   socket NAME | sysctl PATH VALUE | tap NAME MAC ADDRESS PREFIX MTU
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "keeper.h"

static char **rest;

static _Noreturn void malformed(void) {
    errno = EINVAL;
    die("read the plan");
}

static char *next(void) {
    if (!*rest) malformed();
    return *rest++;
}

static char **next_list(void) {
    int count = atoi(next());
    char **list = count < 0 ? NULL : calloc(count + 1, sizeof *list);
    if (!list) malformed();
    for (int i = 0; i < count; i++) list[i] = next();
    return list;
}

static struct program next_program(bool in_namespace) {
    struct program program = {.arguments = next_list(), .in_namespace = in_namespace};
    program.environment = next_list();
    if (!program.arguments[0]) malformed();
    return program;
}

void plan_parse(char **arguments, struct plan *plan) {
    for (rest = arguments; *rest;) {
        const char *word = next();
        bool inside = strcmp(word, "helper-inside") == 0;
        if (strcmp(word, "vmm") == 0) {
            plan->vmm = next_program(true);
        } else if (strcmp(word, "restart") == 0) {
            plan->restart = next_program(false);
        } else if ((inside || strcmp(word, "helper") == 0) && plan->helper_count < MAX_HELPERS) {
            plan->helpers[plan->helper_count++] = next_program(inside);
        } else if (strcmp(word, "socket") == 0 && plan->socket_count < MAX_SOCKETS) {
            plan->sockets[plan->socket_count++] = next();
        } else if (strcmp(word, "sysctl") == 0 && plan->sysctl_count < MAX_SYSCTLS) {
            plan->sysctls[plan->sysctl_count][0] = next();
            plan->sysctls[plan->sysctl_count++][1] = next();
        } else if (strcmp(word, "tap") == 0) {
            plan->tap.name = next();
            plan->tap.mac = next();
            plan->tap.address = next();
            plan->tap.prefix = atoi(next());
            plan->tap.mtu = atoi(next());
        } else {
            malformed();
        }
    }
    if (!plan->vmm.arguments || !plan->restart.arguments) malformed();
}
