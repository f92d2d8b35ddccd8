package dev.ramet.core.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import dev.ramet.api.RametException.Kind;
import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.KeptCommands;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Agents that have been taken over. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HostileAgentTest {
    private static final List<Long> NUMBERS =
            List.of(0L, 1L, 7L, -1L, 30_000L, Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE - 5);

    private static final ProcessSpec COMMAND = ProcessSpec.of(List.of("true"));
    private static final String MALFORMED = "the guest's answer is malformed";

    @TempDir
    Path folder;

    @Test
    void noFramesEndTheLinksReader() throws IOException, InterruptedException {
        Random random = new Random(11);
        try (ServerSocketChannel server = UnixSockets.listen(folder.resolve("link"));
                GuestLink link = new GuestLink(() -> UnixSockets.connect(folder.resolve("link")))) {
            Agent agent = new Agent(link, Duration.ofSeconds(60));
            for (int round = 0; round < 400; round++) {
                GuestChannel channel = agent.attach(7, Offsets.START);
                try (SocketChannel guest = server.accept()) {
                    welcome(guest, new FrameReader(guest));
                    for (int count = 0; count < 30; count++) {
                        guest.write(randomFrame(random));
                    }
                } catch (IOException broken) {
                    // The daemon may hang up on a frame that is too short.
                }
                channel.release();
                while (channel.next().isPresent()) {
                    // Whatever arrived can be read.
                }
            }
            assertAnswers(server, agent);
        }
    }

    /** A reader that never had to wait would keep its processor from every other virtual thread. */
    @Test
    void endlessNoiseLeavesOtherLinksTheirTurn() throws IOException, InterruptedException {
        int noisy = Runtime.getRuntime().availableProcessors() + 1;
        CountDownLatch reading = new CountDownLatch(noisy);
        try (Undo links = new Undo();
                ServerSocketChannel server = UnixSockets.listen(folder.resolve("link"))) {
            for (int count = 0; count < noisy; count++) {
                links.add(new GuestLink(() -> new Noise(reading)));
            }
            assertTrue(reading.await(30, TimeUnit.SECONDS));
            GuestLink honest = new GuestLink(() -> UnixSockets.connect(folder.resolve("link")));
            links.add(honest);
            assertAnswers(server, new Agent(honest, Duration.ofSeconds(30)));
        }
    }

    @Test
    void anOlderAgentIsNotSentWhatItWouldTakeForACommand() throws IOException {
        UnaryOperator<Frame> older = asked -> {
            assertEquals(FrameType.DESCRIBE_KEPT, asked.type());
            return new Frame(
                    FrameType.REPLY,
                    asked.id(),
                    new Struct().u8(1).u32(0).text("this VM's agent is too old for request 38"));
        };
        assertEquals(
                Kind.UNSUPPORTED,
                refusal(older, agent -> GuestConnection.dial(agent, 80)).kind());
        assertEquals(
                Kind.UNSUPPORTED,
                refusal(older, agent -> kept(agent).start(COMMAND, "")).kind());
    }

    @Test
    void aListOfKeptCommandsEndsAndItsNotesAreChecked() throws IOException {
        Struct honest = KeptNote.write(COMMAND, "");
        Struct countless = new Struct().u8(1).u8(0).u64(0).u32(Integer.MAX_VALUE);
        List<IntFunction<Struct>> answers = List.of(
                _ -> new Struct().u32(5).text("").then(honest),
                above -> new Struct().u32(above + 1).text("").then(honest),
                above -> new Struct().u32(above + 1).text("").then(countless),
                above -> new Struct().u32(above + 1).text("").u8(1));
        for (IntFunction<Struct> answer : answers) {
            RametException refusal = refusal(
                    asked -> new Frame(
                            FrameType.REPLY,
                            asked.id(),
                            new Struct().u8(0).then(answer.apply(asked.payload().getInt()))),
                    agent -> kept(agent).list());
            assertEquals(MALFORMED, refusal.getMessage());
        }
    }

    @Test
    void aListingStaysInsideItsDirectoryAndItsLimits() throws IOException {
        String rest = "|33188 1 1 1|root|root||";
        for (String listing : List.of(
                "../up" + rest,
                "/root" + rest,
                "a/./b" + rest,
                rest,
                "n".repeat(5000) + rest,
                "a|1 -1 1 1||||",
                "a|1 9999999999999999999 1 1||||",
                "cut|33188 1")) {
            assertEquals(MALFORMED, refusedListing(listing).getMessage(), listing);
        }
        assertEquals(
                Kind.EXHAUSTED,
                refusedListing("a|0 0 0 0||||".repeat(ContainerFiles.MAX_ENTRIES + 1))
                        .kind());
    }

    /** A bar stands for a zero byte. */
    private RametException refusedListing(String listing) throws IOException {
        byte[] bytes = listing.replace('|', '\0').getBytes(UTF_8);
        int piece = 100_000;
        return refusal(
                asked -> {
                    ByteBuffer fields = asked.payload();
                    int from = asked.type() == FrameType.OUTPUT_ACK ? (int) fields.getLong(fields.position() + 1) : 0;
                    return from < bytes.length
                            ? new Frame(
                                    FrameType.OUTPUT,
                                    asked.id(),
                                    new Struct()
                                            .u8(0)
                                            .u64(from)
                                            .bytes(bytes, from, Math.min(piece, bytes.length - from)))
                            : new Frame(
                                    FrameType.EXIT,
                                    asked.id(),
                                    new Struct().u8(0).u32(0).text(""));
                },
                agent -> new FileAnswer(new GuestStreams(agent.attach(7, Offsets.START))).entriesBelow("/d"));
    }

    /** How that call fails against an agent that answers each frame so. */
    private RametException refusal(UnaryOperator<Frame> answers, Consumer<Agent> call) throws IOException {
        Path socket = Files.createTempDirectory(folder, "").resolve("link");
        try (ServerSocketChannel server = UnixSockets.listen(socket);
                GuestLink link = new GuestLink(() -> UnixSockets.connect(socket));
                SocketChannel guest = server.accept()) {
            Thread.ofVirtual().start(() -> {
                try {
                    FrameReader frames = new FrameReader(guest);
                    welcome(guest, frames);
                    while (true) {
                        guest.write(answers.apply(frames.next()).encode());
                    }
                } catch (IOException closed) {
                    // The call is over.
                }
            });
            return assertThrows(RametException.class, () -> call.accept(new Agent(link, Duration.ofSeconds(30))));
        }
    }

    private static KeptCommands kept(Agent agent) {
        return new GuestKeptCommands(() -> agent, process -> process);
    }

    private static void assertAnswers(ServerSocketChannel server, Agent agent) throws IOException {
        CompletableFuture<Void> freezing = CompletableFuture.runAsync(agent::freeze);
        try (SocketChannel guest = server.accept()) {
            FrameReader frames = new FrameReader(guest);
            welcome(guest, frames);
            guest.write(new Frame(
                            FrameType.REPLY,
                            await(frames, FrameType.FREEZE).id(),
                            new Struct().u8(1).u32(0).text("honest"))
                    .encode());
            assertEquals(
                    "in the guest: honest",
                    assertThrows(ExecutionException.class, freezing::get)
                            .getCause()
                            .getMessage());
        }
    }

    private static ByteBuffer randomFrame(Random random) {
        Struct fields = new Struct().u8(random.nextInt(4));
        for (int count = random.nextInt(20) == 0 ? 0 : 2 + random.nextInt(6); count > 0; count--) {
            fields.u64(NUMBERS.get(random.nextInt(NUMBERS.size())));
        }
        FrameType[] types = FrameType.values();
        ByteBuffer wire = new Frame(
                        types[types.length - 1 - random.nextInt(8)],
                        random.nextInt(4) == 0 ? random.nextLong() : 7,
                        fields.text(""))
                .encode();
        return random.nextInt(10) == 0
                ? wire.put(random.nextInt(wire.limit()), (byte) (0xD8 + random.nextInt(8)))
                : wire;
    }

    private static void welcome(SocketChannel guest, FrameReader frames) throws IOException {
        guest.write(new Frame(FrameType.WELCOME, await(frames, FrameType.HELLO).id(), new Struct().u32(1)).encode());
    }

    private static Frame await(FrameReader frames, FrameType type) throws IOException {
        Frame frame = frames.next();
        return frame.type() == type ? frame : await(frames, type);
    }

    /** It always has more to read. */
    private static final class Noise implements ByteChannel {
        private final CountDownLatch reading;
        private boolean begun;

        Noise(CountDownLatch reading) {
            this.reading = reading;
        }

        @Override
        public int read(ByteBuffer into) {
            if (!begun) {
                begun = true;
                reading.countDown();
            }
            int count = into.remaining();
            into.position(into.limit());
            return Thread.currentThread().isInterrupted() ? -1 : count;
        }

        @Override
        public int write(ByteBuffer from) {
            int count = from.remaining();
            from.position(from.limit());
            return count;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
