/* The guest's name server. A member's folder lists its names, in lower case and each between two newlines. */
#include <arpa/inet.h>
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "gate.h"

enum { MAX_NETWORKS = 8, MAX_NAMES = 64, MAX_NAME_BYTES = 255, MAX_ANSWERS = 14, TYPE_A = 1, ANSWER_BYTES = 16 };

struct question {
    char line[MAX_NAME_BYTES + 3];
    int type;
    /* Where it ends in the query; zero if there is no well-formed one. */
    size_t end;
};

static int server;
static DIR *networks[MAX_NETWORKS];
static struct {
    char line[MAX_NAME_BYTES + 3];
    struct in_addr address;
} stand_ins[MAX_NAMES];
static struct {
    char alias[MAX_NAME_BYTES + 3], member[MAX_NAME_BYTES + 3];
} links[MAX_NAMES];
static int network_count, stand_in_count, link_count;
static void (*next_resolver)(const struct query *);

static struct question question_of(const struct query *query) {
    struct question question = {.line = "\n"};
    size_t at = DNS_HEADER_BYTES, written = 1;
    for (size_t label; at < query->length && (label = query->bytes[at]) != 0; at += 1 + label) {
        if (label > 63 || at + label >= query->length || written + label > MAX_NAME_BYTES) return question;
        if (written > 1) question.line[written++] = '.';
        for (size_t i = 1; i <= label; i++) {
            int letter = query->bytes[at + i];
            question.line[written++] = isgraph(letter) ? tolower(letter) : '?';
        }
    }
    if (at + 5 > query->length) return question;
    question.line[written] = '\n';
    question.type = query->bytes[at + 1] << 8 | query->bytes[at + 2];
    question.end = at + 5;
    return question;
}

static void reply(const struct query *query, size_t end, int code, const struct in_addr *addresses, int count) {
    unsigned char bytes[DNS_HEADER_BYTES + MAX_NAME_BYTES + 8 + MAX_ANSWERS * ANSWER_BYTES];
    size_t length = end ?: DNS_HEADER_BYTES;
    memcpy(bytes, query->bytes, length);
    memcpy(bytes + 2, (unsigned char[]){0x80 | (query->bytes[2] & 1), 0x80 | code, 0, end > 0, 0, count, 0, 0, 0, 0},
           10);
    for (int i = 0; i < count; i++, length += ANSWER_BYTES) {
        /* The question's name, class IN, and no time to live: a member may come back with another address. */
        memcpy(bytes + length, (unsigned char[]){0xc0, DNS_HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4}, 12);
        memcpy(bytes + length + 12, &addresses[i], 4);
    }
    dns_send(&query->client, bytes, length);
}

void dns_send(const struct sockaddr_in *client, const void *bytes, size_t length) {
    sendto(server, bytes, length, 0, (const struct sockaddr *)client, sizeof *client);
}

void dns_fail(const struct query *query, int code) { reply(query, question_of(query).end, code, NULL, 0); }

static bool is_called(DIR *network, const char *member, const char *line) {
    char path[64], names[32768];
    snprintf(path, sizeof path, "%.15s/names", member);
    int file = openat(dirfd(network), path, O_RDONLY);
    if (file < 0) return false;
    ssize_t length = read(file, names, sizeof names);
    close(file);
    /* An alias that holds on one network is listed with the member's address there. */
    char scoped[MAX_NAME_BYTES + 32];
    snprintf(scoped, sizeof scoped, "%.*s@%.15s\n", (int)strlen(line) - 1, line, member);
    return length > 0 && (memmem(names, length, line, strlen(line)) || memmem(names, length, scoped, strlen(scoped)));
}

/* The first network that knows the name answers, with every member that has it. */
static int find_members(const char *line, struct in_addr *addresses) {
    int count = 0;
    for (int i = 0; i < stand_in_count && count == 0; i++) {
        if (strcmp(stand_ins[i].line, line) == 0) addresses[count++] = stand_ins[i].address;
    }
    for (int i = 0; i < link_count; i++) {
        if (strcmp(links[i].alias, line) == 0) line = links[i].member;
    }
    for (int i = 0; i < network_count && count == 0; i++) {
        rewinddir(networks[i]);
        for (struct dirent *member; count < MAX_ANSWERS && (member = readdir(networks[i]));) {
            count += inet_pton(AF_INET, member->d_name, &addresses[count]) == 1 &&
                     is_called(networks[i], member->d_name, line);
        }
    }
    return count;
}

static DIR *open_folder(const char *path) { return fdopendir(openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY)); }

static void read_lookups(void) {
    static char text[65536];
    int file = openat(AT_FDCWD, "lookups", O_RDONLY);
    if (file < 0) return;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length < 0 ? 0 : length] = '\0';
    while (network_count > 0) closedir(networks[--network_count]);
    link_count = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *kind = strsep(&line, " ");
        if (strcmp(kind, "link") == 0) {
            const char *alias = strsep(&line, " ");
            dns_add_link(alias, line);
        } else if (line && network_count < MAX_NETWORKS && (networks[network_count] = open_folder(line))) {
            network_count++;
        }
    }
}

static void take_query(struct handler *self) {
    (void)self;
    struct query query;
    ssize_t length = recvfrom(server, query.bytes, sizeof query.bytes, 0, (struct sockaddr *)&query.client,
                              &(socklen_t){sizeof query.client});
    if (length < DNS_HEADER_BYTES || query.bytes[2] & 0x80) return;
    query.length = length;
    read_lookups();
    struct question question = question_of(&query);
    struct in_addr addresses[MAX_ANSWERS];
    int count = question.end ? find_members(question.line, addresses) : 0;
    if (count > 0) {
        reply(&query, question.end, 0, addresses, question.type == TYPE_A ? count : 0);
    } else {
        next_resolver(&query);
    }
}

void dns_serve(void (*pass_on)(const struct query *)) {
    static struct handler handler = {take_query};
    next_resolver = pass_on;
    server = bound(router_socket(AF_INET, SOCK_DGRAM, 0), address_of("0.0.0.0", DNS_PORT));
    loop_watch(server, &handler, EPOLLIN);
}

void dns_add_members(const char *folder) {
    if (network_count == MAX_NETWORKS || !(networks[network_count++] = opendir(folder))) die(folder);
}

void dns_add_name(const char *host, const char *address) {
    if (stand_in_count == MAX_NAMES) die(host);
    snprintf(stand_ins[stand_in_count].line, sizeof stand_ins->line, "\n%s\n", host);
    stand_ins[stand_in_count++].address = address_of(address, 0).v4.sin_addr;
}

void dns_add_link(const char *alias, const char *member) {
    if (link_count == MAX_NAMES) die(alias);
    snprintf(links[link_count].alias, sizeof links->alias, "\n%s\n", alias);
    snprintf(links[link_count++].member, sizeof links->member, "\n%s\n", member);
}
