package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.JsonOption;
import dev.ramet.commands.internal.Verb;
import dev.ramet.commands.internal.vm.OneVm;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Snapshot a VM, which carries on.", footer = "  ramet snapshot create db --tag warm")
public final class SnapshotCreate implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "The snapshot's name.")
    private @Nullable String tag;

    @Option(names = "--full", description = "Store all of the memory, as every snapshot does.")
    @SuppressWarnings("unused") // Accepted, and changes nothing.
    private boolean full;

    @Mixin
    private JsonOption json = new JsonOption();

    @Mixin
    private OneVm vm = new OneVm();

    @Override
    public Object call(Invocation invocation) {
        SnapshotInfo snapshot = invocation.services().snapshots().create(vm.find(invocation), tag);
        return json.choose(snapshot, snapshot.name());
    }
}
