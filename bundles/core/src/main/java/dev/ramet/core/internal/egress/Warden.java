package dev.ramet.core.internal.egress;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Subnet;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One connection to a VM's gate; {@code native/gate/warden.c} has the frames. It resolves the names that the policy allows,
 * and opens their addresses before it answers. When it ends, the gate closes them all.
 */
final class Warden {
    private static final Logger LOG = System.getLogger(Warden.class.getName());
    private static final int CLIENT_BYTES = 16;
    private static final int MAX_LOOKUPS = 16;
    private static final int MAX_OPENINGS = 4096;
    private static final int OPENINGS_IN_A_FRAME = 256;
    private static final int REPORTS_EACH_SECOND = 50;

    private final SocketChannel gate;
    private final List<Destination> allowed;
    private final Consumer<String> refusals;
    private final Semaphore lookups = new Semaphore(MAX_LOOKUPS);

    /** The one that was asked for longest ago comes first. */
    private final SequencedSet<Netfilter.Opening> open = new LinkedHashSet<>();

    private final Set<String> reported = new HashSet<>();
    private long reportedSince = System.nanoTime();

    Warden(SocketChannel gate, List<Destination> allowed, Consumer<String> refusals) {
        this.gate = gate;
        this.allowed = allowed;
        this.refusals = refusals;
    }

    /** Returns only by throwing, once the connection has ended. */
    void serve() throws IOException {
        send('W', ByteBuffer.wrap(Netfilter.closeAll()));
        send('N', ByteBuffer.wrap(Netfilter.watchRefusals()));
        inBackground(this::openKnownNames);
        DataInputStream in = new DataInputStream(Channels.newInputStream(gate));
        while (true) {
            int kind = in.readByte();
            byte[] payload = new byte[in.readUnsignedShort()];
            in.readFully(payload);
            if (kind == 'N') {
                Netfilter.read(
                        ByteBuffer.wrap(payload),
                        packet -> report(Netfilter.describe(packet)),
                        error -> LOG.log(Level.WARNING, "a VM's netfilter refused a request with error " + error));
            } else if (payload.length > CLIENT_BYTES) {
                query(
                        ByteBuffer.wrap(payload, 0, CLIENT_BYTES),
                        ByteBuffer.wrap(payload).position(CLIENT_BYTES));
            }
        }
    }

    private void query(ByteBuffer client, ByteBuffer query) throws IOException {
        Question question = Question.read(query).orElse(null);
        if (question == null) {
            return;
        }
        if (!question.isHostName() || rulesFor(question.name()).findAny().isEmpty()) {
            report("dns " + question.name());
            send('Q', client, question.answer(Question.NO_SUCH_NAME, List.of()));
        } else if (question.type() != Question.A && question.type() != Question.AAAA) {
            send('Q', client, question.answer(0, List.of()));
        } else {
            inBackground(() -> send('Q', client, resolve(question)));
        }
    }

    private ByteBuffer resolve(Question question) throws IOException {
        try {
            List<Subnet> addresses = question.wanted(lookUp(question.name()));
            admit(question.name(), addresses);
            return question.answer(0, addresses);
        } catch (UnknownHostException e) {
            boolean passing = String.valueOf(e.getMessage()).contains("Temporary");
            return question.answer(passing ? Question.SERVER_FAILURE : Question.NO_SUCH_NAME, List.of());
        }
    }

    /** A clone, or a guest whose daemon has restarted, may remember an address and not ask again. */
    private void openKnownNames() throws IOException {
        for (Destination rule : allowed) {
            try {
                if (rule.covers(rule.target()) && !rule.target().startsWith("*")) {
                    admit(rule.target(), lookUp(rule.target()));
                }
            } catch (UnknownHostException e) {
                // The guest is told when it asks.
            }
        }
    }

    private static List<Subnet> lookUp(String name) throws UnknownHostException {
        return Stream.of(InetAddress.getAllByName(name))
                .map(address -> Subnet.of(address.getAddress()))
                .toList();
    }

    private synchronized void admit(String name, List<Subnet> addresses) throws IOException {
        List<Netfilter.Opening> added = new ArrayList<>();
        rulesFor(name)
                .flatMap(rule -> addresses.stream().map(address -> new Netfilter.Opening(address, rule.port())))
                .forEach(opening -> {
                    if (!open.contains(opening)) {
                        added.add(opening);
                    }
                    open.addLast(opening);
                });
        if (open.size() > MAX_OPENINGS) {
            while (open.size() > MAX_OPENINGS / 2) {
                open.removeFirst();
            }
            send('N', ByteBuffer.wrap(Netfilter.closeAll()));
            added.clear();
            added.addAll(open);
        }
        for (int from = 0; from < added.size(); from += OPENINGS_IN_A_FRAME) {
            send(
                    'N',
                    ByteBuffer.wrap(
                            Netfilter.open(added.subList(from, Math.min(added.size(), from + OPENINGS_IN_A_FRAME)))));
        }
    }

    private Stream<Destination> rulesFor(String name) {
        return allowed.stream().filter(rule -> rule.covers(name));
    }

    /** Each is reported once a second at most, so that a guest cannot flood the log. */
    private void report(String refused) {
        if (System.nanoTime() - reportedSince > Duration.ofSeconds(1).toNanos()) {
            reported.clear();
            reportedSince = System.nanoTime();
        }
        if (reported.size() < REPORTS_EACH_SECOND && reported.add(refused)) {
            refusals.accept(refused);
        }
    }

    private interface Lookup {
        void run() throws IOException;
    }

    /** On a platform thread, since the C library's resolver blocks. One too many is dropped, and the guest asks again. */
    private void inBackground(Lookup lookup) {
        if (!lookups.tryAcquire()) {
            return;
        }
        Thread.ofPlatform().daemon().name("name lookup").start(() -> {
            try {
                lookup.run();
            } catch (IOException e) {
                // The connection has ended, which its reader sees too.
            } finally {
                lookups.release();
            }
        });
    }

    private synchronized void send(char kind, ByteBuffer... parts) throws IOException {
        int length = Stream.of(parts).mapToInt(ByteBuffer::remaining).sum();
        ByteBuffer frame = ByteBuffer.allocate(3 + length).put((byte) kind).putShort((short) length);
        Stream.of(parts).forEach(frame::put);
        for (frame.flip(); frame.hasRemaining(); ) {
            gate.write(frame);
        }
    }
}
