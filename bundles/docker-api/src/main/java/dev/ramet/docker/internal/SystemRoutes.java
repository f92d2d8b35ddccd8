package dev.ramet.docker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.ImageCatalog;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.support.Digests;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.syntax.LogDrivers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** What clients ask first. */
record SystemRoutes(Services services, ImageCatalog images, String version) {
    /** Clients compare the version with Docker's releases, so this is the one whose API is served. */
    private static final String ENGINE_VERSION = "25.0.0";

    private record Part(String name, String version) {}

    private record Product(String name) {}

    private record Versions(
            Product platform,
            List<Part> components,
            String version,
            String apiVersion,
            @JsonProperty("MinAPIVersion") String minApiVersion,
            String os,
            String arch,
            String kernelVersion) {}

    private record Swarm(String localNodeState, boolean controlAvailable) {}

    private record Plugins(List<String> volume, List<String> network, List<String> log) {}

    private record SystemInfo(
            @JsonProperty("ID") String id,
            String name,
            String serverVersion,
            String operatingSystem,
            @JsonProperty("OSType") String osType,
            String architecture,
            String kernelVersion,
            @JsonProperty("NCPU") int processors,
            long memTotal,
            long containers,
            long containersRunning,
            long containersPaused,
            long containersStopped,
            int images,
            String driver,
            Path dockerRootDir,
            String indexServerAddress,
            String loggingDriver,
            Plugins plugins,
            Instant systemTime,
            boolean memoryLimit,
            boolean swapLimit,
            @JsonProperty("CPUShares") boolean cpuShares,
            @JsonProperty("IPv4Forwarding") boolean forwarding,
            boolean debug,
            boolean experimentalBuild,
            boolean liveRestoreEnabled,
            List<String> labels,
            List<String> securityOptions,
            Swarm swarm) {}

    void addTo(Router router) {
        router.add("GET /_ping", SystemRoutes::ping);
        router.add("HEAD /_ping", SystemRoutes::ping);
        router.add("GET /version", (exchange, _) -> exchange.reply(200, versions()));
        router.add("GET /info", (exchange, _) -> exchange.reply(200, info()));
        // "docker inspect" asks for a plug-in too, and suites leave the swarm as they end.
        router.add("GET /plugins", (exchange, _) -> exchange.reply(200, List.of()));
        router.add("GET /plugins/*/json", (_, name) -> {
            throw RametException.notFound("plugin \"" + name + "\" not found");
        });
        router.refuse("POST /swarm/init", "Ramet runs no swarm");
        router.refuse("POST /swarm/join", "Ramet runs no swarm");
        router.add("POST /swarm/leave", (_, _) -> {
            throw RametException.unavailable("This node is not part of a swarm");
        });
        for (String path : List.of("/swarm", "/nodes", "/services", "/tasks", "/secrets", "/configs")) {
            for (String route :
                    List.of("GET " + path, "GET " + path + "/*", "POST " + path + "/*", "DELETE " + path + "/*")) {
                router.add(route, (_, _) -> {
                    throw RametException.unavailable("This node is not a swarm manager.");
                });
            }
        }
    }

    private static void ping(Exchange exchange, String nothing) throws IOException {
        exchange.setHeader("Cache-Control", "no-cache, no-store, must-revalidate");
        exchange.setHeader("Swarm", "inactive");
        exchange.setHeader("Builder-Version", "1");
        exchange.reply(200, "text/plain; charset=utf-8", "OK".getBytes(UTF_8));
    }

    private Versions versions() {
        return new Versions(
                new Product("Ramet " + version),
                List.of(new Part("Ramet", version)),
                ENGINE_VERSION,
                Router.NEWEST_VERSION,
                Router.OLDEST_VERSION,
                "linux",
                Architecture.HOST.word(),
                System.getProperty("os.version"));
    }

    private SystemInfo info() throws IOException {
        List<VmInfo> vms = services.vms().list().stream().map(Vm::info).toList();
        long running =
                vms.stream().filter(vm -> vm.status() == VmInfo.Status.RUNNING).count();
        long paused =
                vms.stream().filter(vm -> vm.status() == VmInfo.Status.PAUSED).count();
        Path home = services.home().state();
        return new SystemInfo(
                Digests.hex(Digests.of(home.toString().getBytes(UTF_8))),
                Files.readString(Path.of("/proc/sys/kernel/hostname")).strip(),
                ENGINE_VERSION,
                "Ramet " + version,
                "linux",
                Architecture.HOST.machine(),
                System.getProperty("os.version"),
                Runtime.getRuntime().availableProcessors(),
                ProcFiles.number(Path.of("/proc/meminfo"), "MemTotal:") << 10,
                vms.size(),
                running,
                paused,
                vms.size() - running - paused,
                images.list().size(),
                "ramet",
                home,
                "https://index.docker.io/v1/",
                LogDrivers.DEFAULT,
                new Plugins(List.of("local"), List.of("bridge", "null"), LogDrivers.ACCEPTED),
                Instant.now(),
                true,
                false,
                false,
                true,
                false,
                false,
                true,
                List.of(),
                List.of(),
                new Swarm("inactive", false));
    }
}
