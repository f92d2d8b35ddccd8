package dev.ramet.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.net.DatagramPacket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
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
}
