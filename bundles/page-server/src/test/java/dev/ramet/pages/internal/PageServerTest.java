package dev.ramet.pages.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a real userfaultfd, in a process that checks every page that it reads. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PageServerTest {
    private static final int PAGE = 4096;
    private static final int PAGES = 32_768;
    private static final int PARTS = 16;

    @TempDir
    static Path shared;

    @TempDir
    Path home;

    private PageServer server;
    private SnapshotMemory snapshot;

    /** One run of pages in four is a hole. */
    @BeforeAll
    static void makeMemoryAndVmm() throws IOException {
        new HostTool("gcc", "gcc")
                .run(
                        Duration.ofMinutes(1),
                        "-O2",
                        "-Wall",
                        "-Wextra",
                        "-Werror",
                        "-D_GNU_SOURCE",
                        "-pthread",
                        "-o",
                        shared.resolve("vmm").toString(),
                        "../../native/tests/faulting-vmm.c");
        Random random = new Random(4);
        try (FileChannel memory = SparseFiles.create(shared.resolve("memory"), (long) PAGES * PAGE)) {
            byte[] run = new byte[8 * PAGE];
            for (long at = 0; at < memory.size(); at += run.length) {
                random.nextBytes(run);
                if (random.nextInt(4) > 0) {
                    SparseFiles.write(memory, at, ByteBuffer.wrap(run));
                }
            }
        }
    }

    @BeforeEach
    void start() throws IOException {
        server = new PageServer(home);
        snapshot = new SnapshotMemory(
                "id", "warm", shared.resolve("memory"), Files.createDirectory(home.resolve("notes")));
    }

    @AfterEach
    void leavesNoRecord() throws IOException {
        awaitNoClones();
        assertEquals(List.of(), Folders.list(home.resolve("page-server")));
        server.leave();
    }

    /** Without a working set the first round only records one; later ones replay it into the thick of the removals. */
    @ParameterizedTest
    @ValueSource(strings = {"LAZY", "EAGER"})
    void pagesGivenBackAreZerosWhileServersComeAndGo(Mode mode) throws IOException {
        for (int round = 0; round < 4; round++) {
            try (Clone clone = new Clone(mode)) {
                clone.send("cc");
                for (int restart = 0; restart < 3 * (round % 2); restart++) {
                    server.leave();
                    server = new PageServer(home);
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                }
                clone.await(2);
                clone.read(PARTS);
            }
        }
    }

    @Test
    void theWorkingSetSparesALaterCloneItsFaults() throws IOException {
        assertEquals(PAGES / PARTS, faultsOfOnePart(ServeOptions.DEFAULTS));
        server.leave();
        server = new PageServer(home);
        assertEquals(0, faultsOfOnePart(ServeOptions.DEFAULTS));
        assertEquals(PAGES / PARTS, faultsOfOnePart(new ServeOptions(false, false, 0, 1, Duration.ofMinutes(1))));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"format\": 1, \"snapshot\": \"another\", \"pages\": \"////\"}",
                "{\"format\": 1, \"snapshot\": \"id\", \"pages\": \"?\"}",
                "{\"for"
            })
    void aForeignOrDamagedWorkingSetIsNotReplayed(String content) throws IOException {
        Files.writeString(snapshot.notes().resolve("working-set.json"), content);
        assertEquals(PAGES / PARTS, faultsOfOnePart(ServeOptions.DEFAULTS));
    }

    @Test
    void nothingIsRecordedAfterTheWindowOrWithoutPrefetch() throws IOException {
        faultsOfOnePart(new ServeOptions(false, true, 0, 1, Duration.ZERO));
        faultsOfOnePart(new ServeOptions(false, false, 0, 1, Duration.ofMinutes(1)));
        assertEquals(List.of(), Folders.list(snapshot.notes()));
    }

    @Test
    void faultAroundFillsTheRestOfTheBlock() throws IOException {
        try (PageServers.Hold _ = server.hold(snapshot, new ServeOptions(false, false, 2 << 20, 1, Duration.ZERO), 1);
                Clone clone = new Clone(Mode.LAZY)) {
            clone.read(1);
            long faults = server.list().getFirst().faults();
            assertTrue(faults < PAGES / PARTS / 2, "faults: " + faults);
        }
    }

    @Test
    void servingAFaultAllocatesNothing() throws IOException {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Clone clone = new Clone(Mode.LAZY)) {
            clone.read(PARTS / 2);
            long thread = Thread.getAllStackTraces().keySet().stream()
                    .filter(found -> found.getName().equals("page server warm"))
                    .findFirst()
                    .orElseThrow()
                    .threadId();
            long before = threads.getThreadAllocatedBytes(thread);
            clone.read(PARTS / 2);
            // The smallest object has 16 bytes. What is left is the JVM linking or compiling something once.
            long allocated = threads.getThreadAllocatedBytes(thread) - before;
            assertTrue(allocated < PAGES / 2, "bytes: " + allocated);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[]",
                "[{\"base_host_virt_addr\":4096,\"size\":4096,\"offset\":0,\"page_size\":4096}]",
                "[{\"base_host_virt_addr\":4096,\"size\":8192,\"offset\":4096,\"page_size\":4096}]",
                "[{\"base_host_virt_addr\":4097,\"size\":8192,\"offset\":0,\"page_size\":4096}]",
                "[{\"base_host_virt_addr\":4096,\"size\":8192,\"offset\":0,\"page_size\":0}]",
                "[{\"base_host_virt_addr\":4096,\"size\":12288,\"offset\":0,\"page_size\":4096},{\"base_host_virt_addr\":65536,\"size\":-4096,\"offset\":12288,\"page_size\":4096}]"
            })
    void aHandshakeMustCoverTheMemoryExactly(String handshake) {
        assertThrows(IOException.class, () -> Layout.parse(handshake, 8192));
    }

    private long faultsOfOnePart(ServeOptions options) throws IOException {
        try (PageServers.Hold _ = server.hold(snapshot, options, 1)) {
            long before = server.list().getFirst().faults();
            try (Clone clone = new Clone(Mode.LAZY)) {
                server.session(clone.folder).orElseThrow().awaitReplay();
                clone.read(1);
            }
            awaitNoClones();
            return server.list().getFirst().faults() - before;
        }
    }

    private void awaitNoClones() throws IOException {
        for (int tries = 0;
                tries < 5000 && !Folders.list(home.resolve("page-server")).isEmpty();
                tries++) {
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
    }

    private final class Clone implements AutoCloseable {
        final Path folder = Files.createTempDirectory(home, "vm");
        private final Process process;

        Clone(Mode mode) throws IOException {
            process = new ProcessBuilder(
                            shared.resolve("vmm").toString(), snapshot.file().toString())
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            await(1);
            server.serve(new CloneMemory(folder, snapshot), mode);
        }

        void read(int parts) throws IOException {
            send("r".repeat(parts));
            await(parts);
        }

        void send(String orders) throws IOException {
            process.getOutputStream().write(orders.getBytes(UTF_8));
            process.getOutputStream().flush();
        }

        void await(int answers) throws IOException {
            for (int count = 0; count < answers; count++) {
                assertEquals("done", process.inputReader(UTF_8).readLine());
            }
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }
}
