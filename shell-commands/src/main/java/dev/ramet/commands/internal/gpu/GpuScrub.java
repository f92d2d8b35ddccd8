package dev.ramet.commands.internal.gpu;

import dev.ramet.api.device.DeviceInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Reset and scrub a GPU, which ends its quarantine.", footer = "  ramet gpu scrub 0000:01:00.0")
public final class GpuScrub implements Verb {
    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(paramLabel = "ADDR", description = "Its PCI address.")
    private String address = "";

    @Override
    public Listing<DeviceInfo> call(Invocation invocation) {
        return json.apply(Listing.table(
                List.of(invocation.services().devices().scrub(address, invocation.progress())), GpuStatus.COLUMNS));
    }
}
