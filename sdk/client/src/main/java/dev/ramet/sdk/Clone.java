package dev.ramet.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A running system that nothing else uses. It is removed when it is closed, or when this JVM ends. */
public final class Clone implements AutoCloseable {
    /** The most that the API allows. */
    private static final int COMMAND_SECONDS = 86_400;

    private final Api api;
    private final String name;
    private final Optional<String> onlyService;
    /** The API's description of each VM, by its service. */
    private final Map<String, Json> vms = new TreeMap<>();

    private final AtomicBoolean closed = new AtomicBoolean();

    Clone(Api api, Json group, Optional<String> onlyService) {
        this.api = api;
        this.name = group.get("name").text();
        this.onlyService = onlyService;
        group.get("vms")
                .items()
                .forEach(vm -> vms.put(vm.get("labels").get("ramet.service").text(), vm));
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
        List<Json> lines = api.stream(
                "/vms/" + vm(service).get("name").text() + "/exec",
                Map.of("command", List.of(command), "timeout_seconds", COMMAND_SECONDS),
                "exit_code");
        int status = lines.get(lines.size() - 1).get("exit_code").number();
        if (status != 0) {
            throw new RametFailure(
                    String.join(" ", command) + " ended with status " + status + "\n" + printed(lines, "stderr"), null);
        }
        return printed(lines, "stdout");
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            api.delete("/groups/" + name + "?volumes=true&grace_seconds=0");
        }
    }

    private String service() {
        return onlyService.orElseThrow(
                () -> new IllegalStateException("it was made from a Compose file; name the service"));
    }

    private Json vm(String service) {
        return Optional.ofNullable(vms.get(service))
                .orElseThrow(
                        () -> new RametFailure(name + " has the services " + vms.keySet() + ", not " + service, null));
    }

    /** By the guest's port. */
    private Map<Integer, InetSocketAddress> portsOf(String service) {
        Map<Integer, InetSocketAddress> addresses = new TreeMap<>();
        for (Json port : vm(service).get("ports").items()) {
            if (port.get("protocol").text().equals("tcp")) {
                addresses.putIfAbsent(
                        port.get("guest_port").number(),
                        new InetSocketAddress(
                                port.get("host_ip").text(),
                                port.get("host_port").number()));
            }
        }
        return addresses;
    }

    private static String printed(List<Json> lines, String stream) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Json line : lines) {
            if (stream.equals(line.get("stream").value())) {
                bytes.writeBytes(Base64.getDecoder().decode(line.get("data").text()));
            }
        }
        return bytes.toString(UTF_8).strip();
    }
}
