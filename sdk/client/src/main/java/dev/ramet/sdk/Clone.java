package dev.ramet.sdk;

import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running system that nothing else uses. It is removed when it is closed, or when this JVM ends. */
public final class Clone implements AutoCloseable {
    private final Ramet ramet;
    private final String name;
    private final Optional<String> onlyService;
    /** By service, and then by the guest's port. */
    private final Map<String, Map<Integer, InetSocketAddress>> addresses = new ConcurrentHashMap<>();

    private final AtomicBoolean closed = new AtomicBoolean();

    Clone(Ramet ramet, String name, Optional<String> onlyService) {
        this.ramet = ramet;
        this.name = name;
        this.onlyService = onlyService;
    }

    /** Its group's name. */
    public String name() {
        return name;
    }

    /** Where an image's only port is published. */
    public InetSocketAddress address() {
        Map<Integer, InetSocketAddress> all = portsOf(service());
        if (all.size() != 1) {
            throw new IllegalStateException("it publishes the ports " + all.keySet() + "; ask for one by its number");
        }
        return all.values().iterator().next();
    }

    public InetSocketAddress address(int guestPort) {
        return address(service(), guestPort);
    }

    public InetSocketAddress address(String service, int guestPort) {
        Map<Integer, InetSocketAddress> all = portsOf(service);
        return Optional.ofNullable(all.get(guestPort))
                .orElseThrow(() -> new IllegalArgumentException(
                        service + " publishes the ports " + all.keySet() + ", not " + guestPort));
    }

    /** Runs a command in an image's container, and returns what it printed. Any status but 0 throws. */
    public String exec(String... command) {
        return execIn(service(), command);
    }

    public String execIn(String service, String... command) {
        return ramet.run(Stream.concat(Stream.of("exec", name + "-" + service, "--"), Stream.of(command))
                .toArray(String[]::new));
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            ramet.run("down", "-t", "0", "-v", name);
        }
    }

    void lookUpPorts() {
        onlyService.ifPresent(this::portsOf);
    }

    private String service() {
        return onlyService.orElseThrow(
                () -> new IllegalStateException("it was made from a Compose file; name the service"));
    }

    /** Lines are like {@code 5432/tcp -> 127.0.0.1:40123}. */
    private Map<Integer, InetSocketAddress> portsOf(String service) {
        return addresses.computeIfAbsent(
                service,
                key -> Pattern.compile("(?m)^([0-9]+)/tcp -> (.+):([0-9]+)$")
                        .matcher(ramet.run("port", name + "-" + service))
                        .results()
                        .collect(Collectors.toMap(
                                line -> Integer.valueOf(line.group(1)),
                                line -> new InetSocketAddress(line.group(2), Integer.parseInt(line.group(3))),
                                (first, other) -> first,
                                TreeMap::new)));
    }
}
