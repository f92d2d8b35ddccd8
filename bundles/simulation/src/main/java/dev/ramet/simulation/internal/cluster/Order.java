package dev.ramet.simulation.internal.cluster;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the pods of a sweep are told. The Compose files have been read already, so the pods need none of the user's variables.
 *
 * @param outline the services with their names, dependencies, networks and ports, which is all that a seed's run asks of them
 * @param scenario the section {@code x-ramet-sim}, as JSON
 * @param files those of the project that come with it
 */
public record Order(
        GroupSpec outline,
        String scenario,
        List<Long> seeds,
        String memoryMode,
        boolean exact,
        List<ProjectFile> files) {
    static final String MEDIA_TYPE = "application/vnd.ramet.sweep.v1+zip";

    private static final StoredFormat<Order> FORMAT = StoredFormat.first("sweep's order", Order.class);
    private static final String RECORD = "order.json";
    private static final int MAX_RECORD_BYTES = 8 << 20;
    private static final String PROJECT = "project";

    public Order {
        seeds = List.copyOf(seeds);
        files = List.copyOf(files);
        Stream.of(outline, scenario, memoryMode).forEach(Objects::requireNonNull);
    }

    /** The digest makes an edit of the file another sweep. */
    record ProjectFile(String path, String digest, boolean executable) {
        ProjectFile {
            Objects.requireNonNull(path);
            Objects.requireNonNull(digest);
        }
    }

    public static Order of(SimFile file, Simulations.Sweep sweep) {
        List<ProjectFile> files = new ArrayList<>();
        for (Map.Entry<String, Path> one : ProjectFiles.of(file, sweep.out()).entrySet()) {
            try {
                files.add(
                        new ProjectFile(one.getKey(), Digests.of(one.getValue()), Files.isExecutable(one.getValue())));
            } catch (IOException e) {
                throw RametException.cannot("read the project", e);
            }
        }
        GroupSpec outline = file.system()
                .withDirectory(Path.of(PROJECT))
                .withServices(
                        file.system().services().stream().map(Order::outline).toList());
        return new Order(outline, file.text(), sweep.seeds(), sweep.memoryMode(), sweep.exact(), files);
    }

    private static GroupSpec.Service outline(GroupSpec.Service service) {
        VmSpec vm = service.vm();
        return service.withVm(VmSpec.of("", ProcessSpec.of(List.of()))
                        .withPorts(vm.ports())
                        .withNetwork(NetworkSpec.PLAIN.withJoins(vm.network().joins())))
                .withSource(null)
                .withFiles(List.of())
                .withHooks(GroupSpec.Hooks.NONE);
    }

    /** The same for the same sweep of the same snapshot, so that a client can find its Job again. */
    public String id(String snapshot) {
        try {
            return Repository.shortDigest(snapshot + Json.MAPPER.writeValueAsString(this));
        } catch (JsonProcessingException e) {
            throw RametException.cannot("describe the sweep", e);
        }
    }

    public List<Long> batch(int index, int count) {
        return IntStream.iterate(index, at -> at < seeds.size(), at -> at + count)
                .mapToObj(seeds::get)
                .toList();
    }

    public int fileCount() {
        return files.size();
    }

    /** The file as a pod has it, once the order has been unpacked into this folder. */
    public SimFile file(Path folder, List<FaultFamily> families) {
        return SimFile.of(outline.withDirectory(folder.resolve(PROJECT)), scenario, families);
    }

    Path pack(Path project, Path scratch) throws IOException {
        FORMAT.writeVolatile(scratch.resolve(RECORD), this);
        SortedMap<String, Path> members = new TreeMap<>(Map.of(RECORD, scratch.resolve(RECORD)));
        files.forEach(file -> members.put(PROJECT + "/" + file.path(), project.resolve(file.path())));
        return Zips.write(members, scratch.resolve("archive"));
    }

    static Order unpack(Path archive, Path folder) throws IOException {
        Path project = Files.createDirectories(folder.resolve(PROJECT));
        Zips.extract(archive, folder, 2 * ProjectFiles.MAX_BYTES);
        if (Files.size(folder.resolve(RECORD)) > MAX_RECORD_BYTES) {
            throw new IOException("the order is over the limit of 8 MiB");
        }
        Order order = FORMAT.read(folder.resolve(RECORD));
        for (ProjectFile file : order.files()) {
            if (file.executable() && !Zips.below(project, file.path()).toFile().setExecutable(true)) {
                throw new IOException("it lacks " + file.path());
            }
        }
        return order;
    }
}
