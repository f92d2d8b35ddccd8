package dev.ramet.hypervisor.gvisor.internal;

import dev.ramet.api.Architecture;
import dev.ramet.support.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What Ramet changes in gVisor's source. Each added file says why it is needed. A sentry that is built stays, so a change here reaches
 * users only with a new version.
 *
 * @param sentry the folder {@code pkg/sentry} of a copy of the source
 */
record SentryPatches(Path sentry) {
    void apply() throws IOException {
        forgetEndedTasks();
        freezeWaitingTasks();
        restartInterruptedCalls();
        saveNamelessFiles();
        if (Architecture.HOST != Architecture.AMD64) {
            write("platform/systrap/stubfilter_precompiled.go", "stub_filters.go");
        }
    }

    private void forgetEndedTasks() throws IOException {
        write("kernel/ended_tasks.go", "ended_tasks.go");
        replace("kernel/kernel_state_autogen.go", "func (t *Task) beforeSave() {}", "");
    }

    private void freezeWaitingTasks() throws IOException {
        write("kernel/waiting_tasks.go", "waiting_tasks.go");
        replace("kernel/task_cgroup.go", "_, ok := t.stop.(*groupStop); !ok", "!t.countsAsFrozenLocked()");
        replace("kernel/task_run.go", "t.p.PrepareStop()", "t.reportIfCountsAsFrozen(); t.p.PrepareStop()");
    }

    /** The freezer interrupts every call. Linux then restarts the wait for a named pipe or a message, where the sentry would fail it. */
    private void restartInterruptedCalls() throws IOException {
        replace("kernel/pipe/vfs.go", "linuxerr.EINTR", "linuxerr.ERESTARTSYS");
        replace(
                "kernel/msgqueue/msgqueue.go",
                "ctx.Block(ch)",
                "linuxerr.ConvertIntr(ctx.Block(ch), linuxerr.ERESTARTNOHAND)");
    }

    private void saveNamelessFiles() throws IOException {
        write("fsimpl/gofer/nameless_files.go", "nameless_files.go");
        replace("fsimpl/gofer/gofer_state_autogen.go", "func (fd *regularFileFD) beforeSave() {}", "");
        String saving = "fsimpl/gofer/save_restore.go";
        String start = "fs.savedDentryRW = make(";
        replace(saving, start, "if err := fs.findNamelessFiles(ctx); err != nil { return err }; " + start);
        replace(saving, "child.restoreFile(", "child.restoreByName(");
        replace(saving, "d.restoreDeleted(ctx, &opts, filesToDelete, dirsToDelete)", "d.restoreNameless(ctx, &opts)");
        // A deleted pipe or socket lives in the sentry alone, and needs nothing made again.
        replace(saving, "OpenDentries[d]; !ok", "OpenDentries[d]; !ok && !d.inode.isSynthetic()");
    }

    private void write(String file, String resource) throws IOException {
        Files.write(sentry.resolve(file), Resources.read(SentryPatches.class, resource));
    }

    private void replace(String file, String text, String replacement) throws IOException {
        String source = Files.readString(sentry.resolve(file));
        if (!source.contains(text)) {
            throw new IOException(file + " lacks the text to patch, " + text);
        }
        Files.writeString(sentry.resolve(file), source.replace(text, replacement));
    }
}
