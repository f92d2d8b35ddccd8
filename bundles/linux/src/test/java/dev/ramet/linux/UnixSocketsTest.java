package dev.ramet.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.net.DatagramPacket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.newsclub.net.unix.AFUNIXDatagramSocket;
import org.newsclub.net.unix.AFUNIXSocketAddress;

class UnixSocketsTest {
    @TempDir
    Path folder;

    @Test
    void aDatagramReachesALongPathButFollowsNoLink() throws IOException {
        try (AFUNIXDatagramSocket receiver = AFUNIXDatagramSocket.newInstance()) {
            receiver.bind(AFUNIXSocketAddress.of(folder.resolve("short")));
            Path socket = Files.move(folder.resolve("short"), folder.resolve("long".repeat(50)));
            Path link = Files.createSymbolicLink(folder.resolve("link"), socket);
            assertThrows(IOException.class, () -> UnixSockets.send(link, "astray".getBytes(UTF_8)));

            UnixSockets.send(socket, "ready".getBytes(UTF_8));
            DatagramPacket packet = new DatagramPacket(new byte[16], 16);
            receiver.receive(packet);
            assertEquals("ready", new String(packet.getData(), 0, packet.getLength(), UTF_8));
        }
    }

    @Test
    void aRefusedConnectionLeavesNoSocketOpen() throws IOException {
        Path deserted = folder.resolve("deserted");
        UnixSockets.listen(deserted).close();
        List<Executable> attempts = List.of(
                () -> UnixSockets.connect(deserted),
                () -> UnixSockets.connectForDescriptors(deserted),
                () -> UnixSockets.send(deserted, new byte[1]));
        // The first round loads the libraries, which keep some descriptors for good.
        attempts.forEach(attempt -> assertThrows(IOException.class, attempt));
        Set<String> before = openSockets();

        attempts.forEach(attempt -> assertThrows(IOException.class, attempt));

        assertEquals(
                List.of(), openSockets().stream().filter(not(before::contains)).toList());
    }

    private static Set<String> openSockets() throws IOException {
        Set<String> sockets = new HashSet<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    sockets.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException e) {
                    // Another thread has just closed it.
                }
            }
        }
        sockets.removeIf(target -> !target.startsWith("socket:"));
        return sockets;
    }
}
