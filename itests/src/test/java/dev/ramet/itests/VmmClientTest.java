package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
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
import dev.ramet.hypervisor.cloudhypervisor.internal.CloudHypervisor;
import dev.ramet.hypervisor.cloudhypervisor.internal.CloudHypervisorSettings;
import dev.ramet.hypervisor.firecracker.internal.Firecracker;
import dev.ramet.hypervisor.firecracker.internal.FirecrackerSettings;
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
            return this == FIRECRACKER
                    ? new Firecracker(null, impatient(FirecrackerSettings.class))
                    : new CloudHypervisor(null, impatient(CloudHypervisorSettings.class));
        }

        private static <T> T impatient(Class<T> settings) {
            return settings.cast(Proxy.newProxyInstance(
                    settings.getClassLoader(),
                    new Class<?>[] {settings},
                    (_, method, _) -> method.getName().equals("request_timeout") ? 1 : method.getDefaultValue()));
        }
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
