/* Resolves USER[:GROUP], by name or number, against the /etc/passwd and /etc/group of the current root. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct account {
    uid_t uid;
    gid_t gid;
    char home[PATH_MAX];
    size_t group_count;
    gid_t groups[1024];
};

bool account_resolve(char *user, struct account *account);

/* By name or number. The list may be NULL. */
bool account_add_groups(char **groups, struct account *account);

/* The number if it has no name. Each text is valid until the next call of its function. */
const char *account_user_name(uid_t uid);
const char *account_group_name(gid_t gid);
