package dev.ramet.core.internal.egress;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.Subnet;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Resolves the names that a VM's policy allows, and opens their addresses in its router before it answers. */
final class ResolvedNames {
    private static final int MAX_LOOKUPS = 16;
    private static final int MAX_ANSWERS = 4096;
    private static final int OPENINGS_IN_A_FRAME = 256;

    private record Answer(String name, Subnet address) {}

    private final GateLink gate;
    private final Supplier<Egress> policy;
    private final Reports reports;
    private final Semaphore lookups = new Semaphore(MAX_LOOKUPS);

    /** The one that was asked for longest ago comes first. */
    private final SequencedSet<Answer> answers = new LinkedHashSet<>();

    ResolvedNames(GateLink gate, Supplier<Egress> policy, Reports reports) {
        this.gate = gate;
        this.policy = policy;
        this.reports = reports;
    }

    void answer(ByteBuffer client, Question question) {
        if (!question.isHostName() || rulesFor(question.name()).findAny().isEmpty()) {
            reports.report(false, "dns " + question.name());
            gate.send('Q', client, question.answer(Question.NO_SUCH_NAME, List.of()));
        } else if (question.type() != Question.A && question.type() != Question.AAAA) {
            gate.send('Q', client, question.answer(0, List.of()));
        } else {
            reports.report(true, "dns " + question.name());
            inBackground(() -> gate.send('Q', client, resolve(question)));
        }
    }

    /** A clone, or a guest whose daemon has restarted, may remember an address and not ask again. */
    void openKnownNames() {
        inBackground(() -> policy.get().allowed().stream()
                .filter(rule -> rule.covers(rule.target()) && !rule.target().startsWith("*"))
                .map(Destination::target)
                .distinct()
                .forEach(name -> {
                    try {
                        admit(name, lookUp(name));
                    } catch (UnknownHostException e) {
                        // The guest is told when it asks.
                    }
                }));
    }

    /** Leaves open only what the policy allows now. */
    synchronized void reopen() {
        gate.send('N', ByteBuffer.wrap(Netfilter.closeAll()));
        open(answers);
    }

    /** Whether the name is allowed on that port, and has resolved to that address. */
    synchronized boolean allows(String name, Subnet address, int port) {
        return answers.contains(new Answer(name, address))
                && policy.get().allowed().stream().anyMatch(rule -> rule.covers(name, port));
    }

    /** Whether a rule names this very port for a name that has resolved to that address. */
    synchronized boolean namesPort(Subnet address, int port) {
        return answers.stream()
                .filter(answer -> answer.address().equals(address))
                .flatMap(answer -> rulesFor(answer.name()))
                .anyMatch(rule -> rule.port() == port);
    }

    private ByteBuffer resolve(Question question) {
        try {
            List<Subnet> addresses = question.wanted(lookUp(question.name()));
            admit(question.name(), addresses);
            return question.answer(0, addresses);
        } catch (UnknownHostException e) {
            boolean passing = String.valueOf(e.getMessage()).contains("Temporary");
            return question.answer(passing ? Question.SERVER_FAILURE : Question.NO_SUCH_NAME, List.of());
        }
    }

    private static List<Subnet> lookUp(String name) throws UnknownHostException {
        return Stream.of(InetAddress.getAllByName(name))
                .map(address -> Subnet.of(address.getAddress()))
                .toList();
    }

    private synchronized void admit(String name, List<Subnet> addresses) {
        List<Answer> fresh =
                addresses.stream().map(address -> new Answer(name, address)).toList();
        open(fresh.stream().filter(answer -> !answers.contains(answer)).toList());
        fresh.forEach(answers::addLast);
        if (answers.size() > MAX_ANSWERS) {
            while (answers.size() > MAX_ANSWERS / 2) {
                answers.removeFirst();
            }
            reopen();
        }
    }

    private void open(Collection<Answer> some) {
        some.stream()
                .flatMap(answer ->
                        rulesFor(answer.name()).map(rule -> new Netfilter.Opening(answer.address(), rule.port())))
                .distinct()
                .gather(Gatherers.windowFixed(OPENINGS_IN_A_FRAME))
                .forEach(openings -> gate.send('N', ByteBuffer.wrap(Netfilter.open(openings))));
    }

    private Stream<Destination> rulesFor(String name) {
        return policy.get().allowed().stream().filter(rule -> rule.covers(name));
    }

    /** On a platform thread, since the C library's resolver blocks. One too many is dropped, and the guest asks again. */
    private void inBackground(Runnable lookup) {
        if (!lookups.tryAcquire()) {
            return;
        }
        Thread.ofPlatform().daemon().name("name lookup").start(() -> {
            try {
                lookup.run();
            } finally {
                lookups.release();
            }
        });
    }
}
