package dev.ramet.core.internal.link;

import dev.ramet.api.network.Resolver;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A container's {@code /etc/hosts} and {@code /etc/resolv.conf}. */
public record NameFiles(Wiring wiring, Resolver resolver) {
    public String hosts(String hostname) {
        Optional<GuestInterface> first = wiring.interfaces().stream().findFirst();
        // A server that listens on "localhost" must get 127.0.0.1, where a published port can reach it.
        StringBuilder text = new StringBuilder("127.0.0.1\tlocalhost\n::1\tip6-localhost ip6-loopback\n");
        for (Resolver.Host host : resolver.hosts()) {
            (host.address().equals(Resolver.Host.GATEWAY)
                            ? first.map(nic -> nic.gateway().address())
                            : Optional.of(host.address()))
                    .ifPresent(address -> text.append(address + "\t" + host.name() + "\n"));
        }
        return text + first.map(nic -> nic.address().toString()).orElse("127.0.1.1") + "\t"
                + (resolver.domain().isEmpty() ? "" : hostname + "." + resolver.domain() + " ") + hostname + "\n";
    }

    /** On a named network the router stays the first server. It answers for the members, and refuses other names. */
    public String resolvConf() {
        boolean hasMembers = wiring.interfaces().stream().anyMatch(nic -> nic.network() != null);
        return Stream.of(
                        given("nameserver").filter(_ -> resolver.servers().isEmpty() || hasMembers),
                        resolver.servers().stream().map(server -> "nameserver " + server),
                        resolver.search().isEmpty()
                                ? given("search")
                                : line("search", resolver.search().stream().filter(domain -> !domain.equals("."))),
                        given("options"),
                        line("options", resolver.options().stream()))
                .flatMap(Function.identity())
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }

    private Stream<String> given(String keyword) {
        return wiring.resolvConf().lines().filter(line -> line.startsWith(keyword));
    }

    private static Stream<String> line(String keyword, Stream<String> words) {
        return words.reduce((one, next) -> one + " " + next).map(all -> keyword + " " + all).stream();
    }
}
