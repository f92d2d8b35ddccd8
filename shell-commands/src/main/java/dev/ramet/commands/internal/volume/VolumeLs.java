package dev.ramet.commands.internal.volume;

import dev.ramet.api.service.VolumeInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List the volumes.", footer = "  ramet volume ls --json")
public final class VolumeLs implements Verb {
    private static final List<Listing.Column<VolumeInfo>> COLUMNS = List.of(
            new Listing.Column<>("NAME", VolumeInfo::name),
            new Listing.Column<>("SIZE", volume -> Rendering.size(volume.sizeBytes())),
            new Listing.Column<>("ON DISK", volume -> Rendering.size(volume.diskBytes())),
            new Listing.Column<>("VMS", volume -> String.join(",", volume.vms())));

    @Option(
            names = {"-q", "--quiet"},
            description = "Print only names.")
    private boolean quiet;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<VolumeInfo> call(Invocation invocation) {
        List<VolumeInfo> volumes = invocation.services().volumes().list();
        return json.apply(quiet ? Listing.lines(volumes, VolumeInfo::name) : Listing.table(volumes, COLUMNS));
    }
}
