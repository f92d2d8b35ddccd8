#include "account.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util.h"

/* (uid_t)-1 means "leave unchanged" to the kernel, so it is no id. */
static bool parse_id(const char *text, unsigned *id) {
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 10 || text[digits] || strtoull(text, NULL, 10) >= UINT32_MAX) return false;
    *id = strtoul(text, NULL, 10);
    return true;
}

/* The entry stays valid until the next look-up of a user. */
static struct passwd *find_user(const char *name, const unsigned *uid) {
    FILE *file = fopen("/etc/passwd", "re");
    if (!file) return NULL;
    struct passwd *entry;
    while ((entry = fgetpwent(file)) && (uid ? entry->pw_uid != *uid : strcmp(entry->pw_name, name) != 0)) continue;
    fclose(file);
    return entry;
}

/* The entry stays valid until the next look-up of a group. */
static struct group *find_group_entry(const char *name, const gid_t *gid) {
    FILE *file = fopen("/etc/group", "re");
    if (!file) return NULL;
    struct group *entry;
    while ((entry = fgetgrent(file)) && (gid ? entry->gr_gid != *gid : strcmp(entry->gr_name, name) != 0)) continue;
    fclose(file);
    return entry;
}

static bool find_group(const char *name, gid_t *gid) {
    if (parse_id(name, gid)) return true;
    struct group *entry = find_group_entry(name, NULL);
    errno = 0;
    if (!entry) return fail("the group \"%s\" is not in the container's /etc/group", name);
    *gid = entry->gr_gid;
    return true;
}

static void add_memberships(const char *name, struct account *account) {
    FILE *file = fopen("/etc/group", "re");
    if (!file) return;
    for (struct group *entry; (entry = fgetgrent(file)) && account->group_count < COUNT(account->groups);) {
        char **member = entry->gr_mem;
        while (*member && strcmp(*member, name) != 0) member++;
        if (*member && entry->gr_gid != account->gid) account->groups[account->group_count++] = entry->gr_gid;
    }
    fclose(file);
}

bool account_resolve(char *user, struct account *account) {
    char *group = strchr(user, ':');
    if (group) *group++ = '\0';
    bool has_group = group && *group;

    account->uid = 0;
    bool numeric = !*user || parse_id(user, &account->uid);
    struct passwd *entry = find_user(user, numeric ? &account->uid : NULL);
    errno = 0;
    if (!entry && !numeric) return fail("the user \"%s\" is not in the container's /etc/passwd", user);
    if (entry) account->uid = entry->pw_uid;
    account->gid = entry ? entry->pw_gid : 0;
    snprintf(account->home, sizeof account->home, "%s", entry && *entry->pw_dir ? entry->pw_dir : "/");
    if (has_group && !find_group(group, &account->gid)) return false;

    account->groups[0] = account->gid;
    account->group_count = 1;
    if (entry && !has_group) add_memberships(entry->pw_name, account);
    return true;
}

static int compare_ids(const void *one, const void *other) {
    return (*(const gid_t *)one > *(const gid_t *)other) - (*(const gid_t *)one < *(const gid_t *)other);
}

bool account_add_groups(char **groups, struct account *account) {
    for (; groups && *groups && account->group_count < COUNT(account->groups); groups++) {
        if (!find_group(*groups, &account->groups[account->group_count++])) return false;
    }
    /* Linux sorts them itself, and gVisor does not. */
    qsort(account->groups, account->group_count, sizeof *account->groups, compare_ids);
    return true;
}

/* The files of one directory mostly have one owner, so the last answer is kept. */
struct known_name {
    unsigned id;
    char text[256];
};

static const char *remember(struct known_name *known, unsigned id, const char *name) {
    known->id = id;
    if (name && *name) {
        snprintf(known->text, sizeof known->text, "%s", name);
    } else {
        snprintf(known->text, sizeof known->text, "%u", id);
    }
    return known->text;
}

const char *account_user_name(uid_t uid) {
    static struct known_name last;
    if (*last.text && last.id == uid) return last.text;
    struct passwd *entry = find_user("", &uid);
    return remember(&last, uid, entry ? entry->pw_name : NULL);
}

const char *account_group_name(gid_t gid) {
    static struct known_name last;
    if (*last.text && last.id == gid) return last.text;
    struct group *entry = find_group_entry("", &gid);
    return remember(&last, gid, entry ? entry->gr_name : NULL);
}
