package dev.ramet.commands.internal.platform;

import dev.ramet.api.service.PluginInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Listing.Column;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "List the backends that bundles provide.", footer = "  ramet plugins --json")
public final class Plugins implements Verb {
    private static final List<Column<PluginInfo>> COLUMNS = List.of(
            new Column<>("KIND", PluginInfo::kind),
            new Column<>("NAME", PluginInfo::name),
            new Column<>("BUNDLE", PluginInfo::bundle),
            new Column<>("VERSION", PluginInfo::version),
            new Column<>("AVAILABLE", plugin -> plugin.available() ? "yes" : "no: " + plugin.reason()));

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<PluginInfo> call(Invocation invocation) {
        return json.apply(Listing.table(invocation.services().host().plugins(), COLUMNS));
    }
}
