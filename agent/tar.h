/* POSIX tar streams, for images that have no tar. Sockets are left out, and by default extended attributes too. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "account.h"

enum { TAR_BLOCK = 512 };

struct tar_header {
    char name[100], mode[8], uid[8], gid[8], size[12], modified[12], checksum[8], type, link[100], magic[8], names[64],
        major[8], minor[8], prefix[155], unused[12];
};

/* The top member bears the path's last name, which may be ".". A link at the path itself is followed. */
bool tar_pack(const char *path, FILE *out);

/* TAR_AS_COPY goes by the rules of cp: unless the target is a folder already, the top member takes its name. */
enum tar_placement { TAR_INTO, TAR_AS_COPY };

/* With no owner, each member keeps its own. */
bool tar_unpack(FILE *in, const char *target, enum tar_placement placement, const struct account *owner);

/* With extended attributes too. The path must be ".", since they are read by the members' names. */
bool tar_pack_with_attributes(const char *path, FILE *stream);
