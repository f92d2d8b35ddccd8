package dev.ramet.itests.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A page that reads its terminal's socket, and gives no receipts. */
class SlowPage {
    private static final int WINDOW_BYTES = 256 * 1024;

    @Test
    void getsOneWindowForEachReceipt() throws InterruptedException {
        AtomicLong received = new AtomicLong();
        URI address = URI.create(System.getenv("CONSOLE_URL")
                .replace("http:", "ws:")
                .replace("/?", "/v1/vms/flood/exec?command=sh&terminal=true&"));
        WebSocket socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(address, new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
                        // A message begins with the number of its stream, which is not counted.
                        received.addAndGet(data.remaining() - (last ? 1 : 0));
                        return WebSocket.Listener.super.onBinary(from, data, last);
                    }
                })
                .join();
        socket.sendBinary(UTF_8.encode("exec yes " + "y".repeat(200) + "\n"), true)
                .join();
        long confirmed = 0;
        for (int round = 0; round < 2; round++) {
            while (received.get() < confirmed + WINDOW_BYTES) {
                Thread.sleep(50);
            }
            Thread.sleep(1500);
            long ahead = received.get() - confirmed;
            // The last piece may be as large as the guest's own window.
            assertTrue(ahead <= 2 * WINDOW_BYTES, ahead + " bytes came unconfirmed");
            confirmed += ahead;
            socket.sendText("{\"taken\": " + ahead + "}", true).join();
        }
        socket.abort();
    }
}
