package dev.ramet.core.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Provokes, with a scripted agent, the faults that a real one does not produce on demand. */
@Timeout(30)
class GuestLinkTest {
    private ServerSocketChannel server;
    private GuestLink link;
    private Agent agent;
    private SocketChannel connection;
    private FrameReader frames;

    @BeforeEach
    void connect(@TempDir Path folder) throws IOException {
        server = UnixSockets.listen(folder.resolve("link"));
        link = new GuestLink(() -> UnixSockets.connect(folder.resolve("link")));
        agent = new Agent(link, Duration.ofSeconds(10));
        accept();
    }

    @AfterEach
    void close() throws IOException {
        link.close();
        connection.close();
        server.close();
    }

    @Test
    void carriesOnFromItsOffsetAfterABreakInMidFrame() throws IOException {
        GuestChannel channel = agent.attach(7, Offsets.START);
        output(0, "abc");
        assertEquals("abc", read(channel));
        connection.write(
                new Frame(FrameType.OUTPUT, 7, new Struct().u8(0).u64(3).text("torn"))
                        .encode()
                        .limit(25));
        connection.close();

        accept();
        assertEquals(3, await(FrameType.ATTACH).payload().getLong());
        output(1, "bcdef");
        send(new Frame(FrameType.EXIT, 7, new Struct().u8(0).u32(9).text("")));
        assertEquals("def", read(channel));
        assertEquals(Optional.empty(), channel.next());
        assertEquals(9, channel.exitStatus());
    }

    @Test
    void repeatsAnUnansweredRequestUnderItsNumber() throws Exception {
        CompletableFuture<Void> freezing = CompletableFuture.runAsync(agent::freeze);
        long number = await(FrameType.FREEZE).id();
        connection.close();

        accept();
        assertEquals(number, await(FrameType.FREEZE).id());
        send(new Frame(FrameType.REPLY, number, new Struct().u8(1).u32(0).text("\033[2Jstuck")));
        assertEquals(
                "in the guest: [2Jstuck",
                assertThrows(ExecutionException.class, freezing::get).getCause().getMessage());
    }

    @Test
    void refusesARequestThatTheAgentWouldDrop() {
        Struct oversized = new Struct().bytes(new byte[4 << 20]);
        assertEquals(
                "the request is larger than the 4 MiB that a guest takes",
                assertThrows(
                                RametException.class,
                                () -> link.request(FrameType.MOUNT, oversized, Duration.ofSeconds(1)))
                        .getMessage());
    }

    @Test
    void cutsOffAGuestThatIgnoresItsWindow() throws IOException {
        GuestChannel channel = agent.attach(7, Offsets.START);
        for (int offset = 0; offset < 4 << 20; offset += 30_000) {
            output(offset, "x".repeat(30_000));
        }
        assertEquals(new Ending.Lost("the guest sent more output than it was allowed to"), channel.awaitEnding());
    }

    @Test
    void inventsNoStatusWhenTheLinkCloses() {
        GuestChannel channel = agent.attach(7, Offsets.START);
        link.close();
        assertThrows(RametException.class, channel::exitStatus);
    }

    @Test
    void aRequestThatTheVmsEndOvertakesIsAConflict() throws IOException {
        CompletableFuture<RametException> refusal =
                CompletableFuture.supplyAsync(() -> assertThrows(RametException.class, agent::freeze));
        await(FrameType.FREEZE);
        link.close();
        assertEquals(RametException.Kind.CONFLICT, refusal.join().kind());
    }

    private void accept() throws IOException {
        connection = server.accept();
        frames = new FrameReader(connection);
        long nonce = await(FrameType.HELLO).id();
        // What an earlier connection left in the stream must count for nothing.
        send(new Frame(FrameType.WELCOME, nonce + 1, new Struct().u32(1)));
        send(new Frame(FrameType.EXIT, 7, new Struct().u8(0).u32(99).text("")));
        send(new Frame(FrameType.WELCOME, nonce, new Struct().u32(1)));
    }

    private Frame await(FrameType type) throws IOException {
        Frame frame = frames.next();
        return frame.type() == type ? frame : await(type);
    }

    private void output(long offset, String text) throws IOException {
        send(new Frame(
                FrameType.OUTPUT, 7, new Struct().u8(0).u64(offset).bytes(text.getBytes(UTF_8), 0, text.length())));
    }

    private void send(Frame frame) throws IOException {
        connection.write(frame.encode());
    }

    private static String read(GuestChannel channel) {
        return UTF_8.decode(channel.next().orElseThrow().bytes()).toString();
    }
}
