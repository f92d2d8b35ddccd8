package dev.ramet.commands.internal.gpu;

import dev.ramet.api.device.DeviceInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List this host's GPUs, and who holds them.", footer = "  ramet gpu status --json")
public final class GpuStatus implements Verb {
    static final List<Listing.Column<DeviceInfo>> COLUMNS = List.of(
            new Listing.Column<>("ADDRESS", DeviceInfo::address),
            new Listing.Column<>("MODEL", DeviceInfo::model),
            new Listing.Column<>("GROUP", device -> "" + device.iommuGroup()),
            new Listing.Column<>("DRIVER", device -> Objects.toString(device.driver(), "-")),
            new Listing.Column<>("STATE", device -> Rendering.word(device.state())),
            new Listing.Column<>("HOLDER", device -> Objects.toString(device.holder(), "-")),
            new Listing.Column<>("REASON", device -> Objects.toString(device.reason(), "")));

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<DeviceInfo> call(Invocation invocation) {
        return json.apply(Listing.table(invocation.services().devices().list(invocation.progress()), COLUMNS));
    }
}
