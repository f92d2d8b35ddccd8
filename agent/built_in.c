#include "built_in.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "container.h"
#include "files.h"
#include "survey.h"
#include "tar.h"
#include "util.h"
#include "volume.h"

static _Noreturn void finish(bool succeeded) {
    if (!succeeded) dprintf(STDERR_FILENO, "%s\n", last_failure());
    _exit(!succeeded);
}

static void run_hook(const char *path) {
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) || !(file.st_mode & 0111)) return;
    pid_t pid = fork();
    if (pid == 0) {
        execl(path, path, NULL);
        finish(fail("cannot run %s", path));
    }
    int status;
    errno = 0;
    if (pid < 0 || waitpid(pid, &status, 0) < 0 || status != 0) finish(fail("%s failed", path));
}

static bool copy_folder(const char *from, const char *to) {
    struct stat top;
    return volume_copy(from, open(to, O_DIRECTORY)) &&
           ((stat(from, &top) == 0 && chown(to, top.st_uid, top.st_gid) == 0 && chmod(to, top.st_mode & 07777) == 0) ||
            fail("copy %s", from));
}

void built_in(char **arguments) {
    static struct account owner;
    keep_descriptors(-1, -1);
    int count = 0;
    while (arguments[count]) count++;
    if (count >= 3 && strcmp(arguments[0], "file") == 0) files_serve(arguments + 1);
    if (count == 2 && strcmp(arguments[0], "pack") == 0) finish(tar_pack(arguments[1], stdout));
    if (strcmp(arguments[0], "export") == 0)
        finish(chdir(CONTAINER_ROOT) == 0 && tar_pack_with_attributes(".", stdout));
    if (strcmp(arguments[0], "changes") == 0) finish(survey_changes());
    if (strcmp(arguments[0], "processes") == 0) finish(survey_processes());
    if (count == 3 && strcmp(arguments[0], "copy") == 0) finish(copy_folder(arguments[1], arguments[2]));
    if (count == 4 && strcmp(arguments[0], "unpack") == 0) {
        enum tar_placement placement = strcmp(arguments[2], "copy") == 0 ? TAR_AS_COPY : TAR_INTO;
        if (strcmp(arguments[2], "owned") == 0) finish(tar_unpack(stdin, arguments[1], placement, NULL));
        finish(account_resolve(arguments[3], &owner) && tar_unpack(stdin, arguments[1], placement, &owner));
    }
    errno = 0;
    if (strcmp(arguments[0], "hooks") != 0) finish(fail("the command is malformed"));
    for_each_entry(HOOK_FOLDER, "", run_hook);
    finish(true);
}
