#include "own_lines.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CHANGES = 256 };

/* Without its line feed. A missing one has no text. */
struct line {
    const char *text;
    size_t length;
};

static struct line next_line(const char **text) {
    struct line line = {*text, strcspn(*text, "\n")};
    *text += line.length + ((*text)[line.length] == '\n');
    return line;
}

static bool has_line(const char *text, struct line wanted) {
    while (*text) {
        struct line line = next_line(&text);
        if (line.length == wanted.length && memcmp(line.text, wanted.text, line.length) == 0) return true;
    }
    return false;
}

static struct line next_not_in(const char **text, const char *other) {
    while (**text) {
        struct line line = next_line(text);
        if (!has_line(other, line)) return line;
    }
    return (struct line){0};
}

static bool starts_with_words(const char *text, size_t length, struct line words) {
    return words.text && length >= words.length && memcmp(text, words.text, words.length) == 0 &&
           (length == words.length || strchr(" \t\n", text[words.length]));
}

void own_lines_replace(FILE *in, FILE *out, const char *before, const char *after, bool required) {
    /* The lines that differ, paired in their order. */
    struct change {
        struct line from, to;
        bool made;
    } changes[MAX_CHANGES], *end = changes;
    for (const char *old = before, *new = after; end < changes + MAX_CHANGES; end++) {
        *end = (struct change){next_not_in(&old, after), next_not_in(&new, before), false};
        if (!end->from.text && !end->to.text) break;
    }

    char *text = NULL;
    size_t room = 0;
    bool at_line_start = true;
    for (ssize_t length; (length = getline(&text, &room, in)) > 0;) {
        struct change *change = changes;
        while (change < end && !starts_with_words(text, length, change->from)) change++;
        size_t replaced = 0;
        if (change < end) {
            change->made = true;
            if (!change->to.text && (size_t)length <= change->from.length + 1) continue;
            if (change->to.text) replaced = change->from.length, fwrite(change->to.text, 1, change->to.length, out);
        }
        fwrite(text + replaced, 1, length - replaced, out);
        at_line_start = text[length - 1] == '\n';
    }
    free(text);

    for (struct change *change = changes; change < end; change++) {
        if (change->made || !change->to.text || (change->from.text && !required)) continue;
        fprintf(out, "%s%.*s\n", at_line_start ? "" : "\n", (int)change->to.length, change->to.text);
        at_line_start = true;
    }
}
