package dev.ramet.compose;

import dev.ramet.api.network.PublishedPort;
import dev.ramet.support.syntax.PortSyntax;
import java.util.List;
import java.util.stream.Stream;

/** Reads the items of {@code ports}. */
final class ServicePorts {
    private ServicePorts() {}

    static Stream<PublishedPort> read(Value item) {
        return item.check(() -> item.isMapping() ? longForm(item) : PortSyntax.parse(item.text())).stream();
    }

    private static List<PublishedPort> longForm(Value item) {
        Stream.of("name", "app_protocol", "mode").forEach(item::get);
        List<PublishedPort> ports = PortSyntax.of(
                item.get("host_ip").textOr(""),
                item.get("published").textOr(""),
                item.get("target").text(),
                item.get("protocol").textOr(""));
        item.noOtherKeys();
        return ports;
    }
}
