package dev.ramet.web.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.group.Groups;
import dev.ramet.api.network.Site;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.service.WebConsole;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Opens sites. It is activated by its first user, so a daemon that serves none loads nothing of Jetty. */
@Component
public final class Console implements WebConsole {
    private static final Pattern ADDRESS = Pattern.compile("(?:(.*):)?([0-9]{1,5})");

    private final Services services;
    private final Set<JettySite> open = ConcurrentHashMap.newKeySet();

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Groups groups;

    @Activate
    public Console(
            @Reference Vms vms,
            @Reference Snapshots snapshots,
            @Reference Pools pools,
            @Reference Images images,
            @Reference SettingsFiles settings,
            @Reference Home home) {
        services = new Services(
                vms,
                snapshots,
                pools,
                images,
                () -> Optional.ofNullable(groups).map(Groups::list).orElse(List.of()),
                settings,
                home);
    }

    @Override
    public synchronized Site open(String address) {
        open.removeIf(site -> !site.isOpen());
        JettySite site = new JettySite(parse(address), Token.of(services.home()), services);
        open.add(site);
        return site;
    }

    @Deactivate
    void close() {
        open.forEach(JettySite::close);
    }

    private static InetSocketAddress parse(String text) {
        Matcher parts = ADDRESS.matcher(text);
        try {
            if (parts.matches()) {
                String host = Objects.requireNonNullElse(parts.group(1), "");
                InetAddress address = InetAddress.ofLiteral(host.matches("(?i)|localhost") ? "127.0.0.1" : host);
                if (!address.isLoopbackAddress()) {
                    throw RametException.invalid("the console has no TLS, so it listens only on loopback, not on "
                            + host + "; reach it from elsewhere with ssh -L");
                }
                return new InetSocketAddress(address, Integer.parseInt(parts.group(2)));
            }
        } catch (IllegalArgumentException e) {
            // Refused below.
        }
        throw RametException.invalid("\"" + text + "\" is not an address such as 127.0.0.1:9477");
    }
}
