package dev.ramet.itests.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.linux.UnixSockets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes a VMM's place on its API socket. Each connection gets the next answer, and is left open unless that says not. */
public final class StandInApi implements AutoCloseable {
    /** What is done with one request. */
    public interface Answer {
        void give(SocketChannel connection) throws IOException;
    }

    public final List<String> requests = new CopyOnWriteArrayList<>();
    private final ServerSocketChannel server;
    private final List<SocketChannel> connections = new CopyOnWriteArrayList<>();

    public StandInApi(Path socket, List<Answer> answers) throws IOException {
        server = UnixSockets.listen(socket);
        Thread.ofVirtual().start(() -> {
            try {
                for (Answer answer : answers) {
                    SocketChannel connection = server.accept();
                    connections.add(connection);
                    ByteBuffer request = ByteBuffer.allocate(4096);
                    connection.read(request);
                    requests.add(UTF_8.decode(request.flip()).toString());
                    answer.give(connection);
                }
            } catch (IOException e) {
                // The test is over, or its client hung up.
            }
        });
    }

    public static Answer reply(String bytes) {
        return connection -> Channels.newOutputStream(connection).write(bytes.getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (SocketChannel connection : connections) {
            connection.close();
        }
    }
}
