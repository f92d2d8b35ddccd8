package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.hypervisor.RateLimits;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.hypervisor.cloudhypervisor.internal.CloudHypervisor;
import dev.ramet.hypervisor.cloudhypervisor.internal.CloudHypervisorSettings;
import dev.ramet.hypervisor.firecracker.internal.Firecracker;
import dev.ramet.hypervisor.firecracker.internal.FirecrackerSettings;
import dev.ramet.hypervisor.qemu.internal.Qemu;
import dev.ramet.itests.rig.StandInApi;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The clients of Firecracker and Cloud Hypervisor, without those programs. The recordings are what the real ones
 * exchanged for a pause, an unpause, a snapshot, a clone, and a clone of a damaged snapshot, with one path shortened.
 * The logger {@code dev.ramet.vmm.ApiSocket} writes such lines at the level FINE.
 */
class VmmClientTest {
    private static final long ALIVE = ProcessHandle.current().pid();
    private static final int MEMORY_MIB = 1;

    @TempDir
    Path folder;

    private MachineSpec spec;
    private Path own;
    private Path target;

    enum Client {
        FIRECRACKER("firecracker-1.16.1", "memory", List.of("devices"), "Load snapshot error"),
        CLOUD_HYPERVISOR(
                "cloud-hypervisor-53.0",
                "memory-ranges",
                List.of("config.json", "state.json"),
                "The VM could not be restored: Cannot restore VM");

        final String recording;
        final String memoryFile;

        @SuppressWarnings("ImmutableEnumChecker")
        final List<String> stateFiles;

        final String complaint;

        Client(String recording, String memoryFile, List<String> stateFiles, String complaint) {
            this.recording = recording;
            this.memoryFile = memoryFile;
            this.stateFiles = stateFiles;
            this.complaint = complaint;
        }

        Hypervisor create() {
            return create(Path.of(""));
        }

        Hypervisor create(Path binary) {
            Home home = standIn(Home.class, Map.of("cache", binary));
            Map<String, Object> settings = Map.of("request_timeout", 1, "binary", binary.toString());
            return this == FIRECRACKER
                    ? new Firecracker(home, standIn(FirecrackerSettings.class, settings))
                    : new CloudHypervisor(home, standIn(CloudHypervisorSettings.class, settings));
        }
    }

    private static <T> T standIn(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, _) -> answers.getOrDefault(method.getName(), method.getDefaultValue())));
    }

    @BeforeEach
    void makeFolders() throws IOException {
        spec = new MachineSpec(
                folder,
                Accelerator.KVM,
                1,
                MEMORY_MIB,
                "image",
                new Disk(0, List.of()),
                Cards.NONE,
                RateLimits.NONE,
                MemoryOptions.PLAIN);
        own = Files.createDirectory(folder.resolve(Vmm.OWN_FOLDER));
        target = Files.createDirectory(folder.resolve("snapshot"));
    }

    @ParameterizedTest
    @EnumSource
    void asksWhatTheRealOneWasAskedAndUnderstandsItsAnswers(Client client) throws IOException {
        List<JsonNode> recorded = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("src/test/resources/recorded", client.recording + ".jsonl"))) {
            recorded.add(Json.MAPPER.readTree(line));
        }
        List<StandInApi.Answer> answers = recorded.stream()
                .<StandInApi.Answer>map(exchange -> connection -> {
                    if (exchange.get("request").asText().matches("(?s)PUT \\S*snapshot.*vmm.*")) {
                        writeSnapshot(client);
                    }
                    StandInApi.reply(exchange.get("reply").asText()).give(connection);
                })
                .toList();

        // They are those of a restored VM, which has this file.
        Files.createFile(folder.resolve(Snapshotting.MEMORY_FILE));
        Hypervisor hypervisor = client.create();
        Snapshotting snapshots = (Snapshotting) hypervisor;
        Machine machine = hypervisor.machine(spec, ALIVE);
        MemoryBacking memory = snapshots.ownMemorySources().isEmpty()
                ? new MemoryBacking.PrivateFile(folder.resolve(Snapshotting.MEMORY_FILE))
                : snapshots
                        .ownMemorySources()
                        .getFirst()
                        .open(new CloneMemory(folder, new SnapshotMemory("id", "name", folder, folder)));
        try (StandInApi api = serve(answers)) {
            machine.pause();
            machine.resume();
            machine.pause();
            snapshots.save(spec, ALIVE, target);
            machine.resume();
            snapshots.load(spec, ALIVE, memory);
            assertFails(client.complaint, () -> snapshots.load(spec, ALIVE, memory));
            assertEquals(
                    recorded.stream()
                            .map(exchange -> exchange.get("request").asText())
                            .toList(),
                    api.requests);
        }
        assertEquals(client.stateFiles.size() + 1, Folders.list(target).size());
        assertEquals(spec.memoryBytes(), Files.size(target.resolve(Snapshotting.MEMORY_FILE)));
        assertEquals(List.of(own.resolve("api.sock")), Folders.list(own));
    }

    @ParameterizedTest
    @EnumSource
    void everyFaultIsNamedAndLeavesNoFile(Client client) throws IOException {
        Map<String, StandInApi.Answer> faults = Map.of(
                ": { \"error\": \"Invalid\n request\" }",
                        StandInApi.reply(
                                "HTTP/1.1 400 \r\nContent-Length: 31\r\n\r\n{ \"error\": \"Invalid\n request\" }"),
                ": status 400", StandInApi.reply("HTTP/1.1 400 \r\nContent-Length: 0\r\n\r\n"),
                ": [2Jred", StandInApi.reply("HTTP/1.1 500 \r\nContent-Length: 7\r\n\r\n\033[2Jred"),
                "within 1 s", _ -> {},
                "did not answer", StandInApi.reply("HTTP/1.1 200 \r\nContent-Length: 10\r\n\r\n{"),
                "exited in the middle of PUT", SocketChannel::close,
                "more than 1 MiB", StandInApi.reply("HTTP/1.1 200 \r\nContent-Length: 99999999999999999999\r\n\r\n"),
                "with too much", StandInApi.reply("x".repeat(10_000)),
                "what is not HTTP", StandInApi.reply("hello\r\n\r\n"));
        for (Map.Entry<String, StandInApi.Answer> fault : faults.entrySet()) {
            assertSaveFails(client, fault.getKey(), fault.getValue());
            assertEquals(List.of(), Folders.list(target));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aProcessThatHasGoneIsNotWaitedFor(Client client) throws IOException, InterruptedException {
        Process gone = new ProcessBuilder("true").start();
        gone.waitFor();
        assertFails("has exited", client.create().machine(spec, gone.pid())::pause);
    }

    @ParameterizedTest
    @EnumSource
    void aLinkThatAVmmPlantsIsNotFollowed(Client client) throws IOException {
        Path secret = Files.write(folder.resolve("secret"), new byte[MEMORY_MIB << 20]);
        assertSaveFails(client, "is not a plain file", connection -> {
            Files.delete(own.resolve(client.memoryFile));
            Files.createSymbolicLink(own.resolve(client.memoryFile), secret);
            StandInApi.reply("HTTP/1.1 204 \r\n\r\n").give(connection);
        });
        assertFalse(Files.exists(target.resolve(Snapshotting.MEMORY_FILE)));

        Path otherSocket = folder.resolve("other.sock");
        try (StandInApi other = new StandInApi(otherSocket, List.of(StandInApi.reply("HTTP/1.1 204 \r\n\r\n")))) {
            Files.delete(own.resolve("api.sock"));
            Files.createSymbolicLink(own.resolve("api.sock"), otherSocket);
            assertFails("did not answer", client.create().machine(spec, ALIVE)::pause);
            assertEquals(List.of(), other.requests);
        }
    }

    /** An image's upper tiers are read-only drives, and a limit on the disk must not hold them up. */
    @ParameterizedTest
    @EnumSource
    void onlyWritableDrivesHaveRateLimits(Client client) throws IOException {
        Path binary = Files.writeString(
                folder.resolve("vmm.sh"), "#!/bin/sh\necho Firecracker v1.16.1 cloud-hypervisor v53.0\n");
        assertTrue(binary.toFile().setExecutable(true));
        MachineSpec limited = spec.withDisk(rawDisk("disk"))
                .withRates(new RateLimits(4096, 0, 0))
                .withDrives(List.of(new Drive(rawDisk("tier"), true), new Drive(rawDisk("volume"), false)));
        List<String> command = client.create(binary)
                .boot(limited, new Guest(folder, folder, List.of(), "", "", null, Map.of()))
                .program()
                .command();

        if (client == Client.FIRECRACKER) {
            assertEquals(
                    List.of("disk", "volume"),
                    Json.MAPPER
                            .readTree(folder.resolve("firecracker.json").toFile())
                            .get("drives")
                            .valueStream()
                            .filter(drive -> drive.has("rate_limiter"))
                            .map(drive -> drive.get("path_on_host").asText())
                            .toList());
        } else {
            assertEquals(
                    List.of(
                            "--disk",
                            "path=image,image_type=raw,readonly=on",
                            "path=disk,image_type=raw,bw_size=4096,bw_refill_time=1000",
                            "path=tier,image_type=raw,readonly=on",
                            "path=volume,image_type=raw,bw_size=4096,bw_refill_time=1000"),
                    command.subList(command.indexOf("--disk"), command.size()));
        }
    }

    @Test
    void anEndlessLineFromQemuIsRefused() throws IOException {
        Hypervisor qemu = new Qemu(null, standIn(Qemu.Settings.class, Map.of()));
        try (StandInApi _ =
                new StandInApi(folder.resolve("qmp.sock"), List.of(StandInApi.reply("x".repeat(17 << 20))))) {
            assertFails("more than 16 MiB", qemu.machine(spec, ALIVE)::pause);
        }
    }

    private static Disk rawDisk(String file) {
        return new Disk(0, List.of(new Disk.Layer(file, DiskFormat.RAW)));
    }

    private void assertSaveFails(Client client, String cause, StandInApi.Answer answer) throws IOException {
        try (StandInApi _ = serve(List.of(connection -> {
            writeSnapshot(client);
            answer.give(connection);
        }))) {
            assertFails(cause, () -> ((Snapshotting) client.create()).save(spec, ALIVE, target));
        }
        assertEquals(List.of(own.resolve("api.sock")), Folders.list(own));
    }

    private StandInApi serve(List<StandInApi.Answer> answers) throws IOException {
        return new StandInApi(own.resolve("api.sock"), answers);
    }

    private void writeSnapshot(Client client) throws IOException {
        Files.write(own.resolve(client.memoryFile), new byte[MEMORY_MIB << 20]);
        for (String file : client.stateFiles) {
            Files.writeString(own.resolve(file), "{}");
        }
    }

    private static void assertFails(String cause, Runnable operation) {
        String message = assertThrows(RametException.class, operation::run).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
