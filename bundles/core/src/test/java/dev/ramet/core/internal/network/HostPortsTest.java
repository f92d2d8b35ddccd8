package dev.ramet.core.internal.network;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class HostPortsTest {
    @Test
    void everyOwnAddressCanBeBound() throws IOException {
        for (int last = 0; last < 256; last++) {
            InetAddress address = InetAddress.ofLiteral(HostPorts.ownLoopback("009477%02x".formatted(last)));
            try (ServerSocket socket = new ServerSocket(0, 1, address)) {
                assertEquals(address, socket.getInetAddress());
            }
        }
    }
}
