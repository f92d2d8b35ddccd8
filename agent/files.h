/* Single files of the container, as the current user has them. GuestFileSystem.java is the host's side. */
#pragma once

#include <stdbool.h>

/* A file is written under one of these and six more characters, and renamed when it is whole. */
#define DRAFT_OF_NEW_FILE ".ramet-new-"
#define DRAFT_OF_OLD_FILE ".ramet-old-"

/* "stat|read|write|mkdir|remove PATH", "list PATH DEPTH", "move FROM TO" or "watch PATH [recursive]". */
_Noreturn void files_serve(char **arguments);

/* Standard input is pieces, each after its length in four bytes. The last is shorter than FILE_PIECE_BYTES. */
void files_write(char *path);

/* Prints an empty text once it watches, and then a text for each change: a letter for its kind, and the name. */
void files_watch(const char *path, bool recursive);

/* Refuses a path that does not lead to a directory. */
void files_require_directory(const char *action, const char *path);

/* `path` is the entry's, and ends in `name`. */
typedef void child_visitor(int directory, const char *name, char *path);

/* Visits what is in a directory, whose path is in a buffer of PATH_MAX. Returns false if that cannot be opened. */
bool files_each_child(int parent, const char *name, char *path, child_visitor *visit);
