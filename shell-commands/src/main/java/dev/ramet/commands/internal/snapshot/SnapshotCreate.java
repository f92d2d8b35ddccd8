package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.OneVm;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Snapshot a VM, which carries on.", footer = "  ramet snapshot create db --tag warm")
public final class SnapshotCreate implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "The snapshot's name.")
    private @Nullable String tag;

    @Option(names = "--full", description = "Of a clone: copy all of the memory, and not only what has changed.")
    private boolean full;

    @Option(names = "--disk-only", description = "Only the disk. Its clones boot, on any hypervisor.")
    private boolean diskOnly;

    @Option(names = "--gpu-warm", description = "Park the GPUs' state in the guest, for clones to resume.")
    private boolean gpuWarm;

    @Mixin
    private JsonOption json = new JsonOption();

    @Mixin
    private OneVm vm = new OneVm();

    @Override
    public Object call(Invocation invocation) {
        if (full && diskOnly) {
            throw RametException.invalid("give --full or --disk-only, not both");
        }
        SnapshotInfo.Kind kind =
                diskOnly ? SnapshotInfo.Kind.DISK_ONLY : full ? SnapshotInfo.Kind.FULL : SnapshotInfo.Kind.DIFF;
        SnapshotInfo snapshot = invocation.services().snapshots().create(vm.find(invocation), tag, kind, gpuWarm);
        return json.choose(snapshot, snapshot.name());
    }
}
