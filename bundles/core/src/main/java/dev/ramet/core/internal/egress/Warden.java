package dev.ramet.core.internal.egress;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.support.Timeouts;
import dev.ramet.support.service.PlainHttp;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * One connection to a VM's gate. It answers the guest's queries and decides on its screened connections. When it ends, the gate
 * closes all that was open by name.
 */
final class Warden {
    private static final Logger LOG = System.getLogger(Warden.class.getName());
    private static final int CLIENT_BYTES = 16;
    private static final Duration CHANGE_TIMEOUT = Timeouts.seconds(10);

    private final GateLink gate;
    private final Supplier<Egress> policy;
    private final Reports reports;
    private final ResolvedNames names;
    private final Interceptions interceptions;
    private final Screening screening;
    private final Semaphore changesDone = new Semaphore(0);

    Warden(
            SocketChannel socket,
            Supplier<Egress> policy,
            Reports reports,
            Interceptions interceptions,
            Supplier<PlainHttp> http) {
        this.policy = policy;
        this.reports = reports;
        this.interceptions = interceptions;
        gate = new GateLink(socket);
        names = new ResolvedNames(gate, policy, reports);
        screening = new Screening(gate, names, interceptions, http, reports);
        gate.send('W', ByteBuffer.wrap(Netfilter.closeAll()));
        gate.send('N', ByteBuffer.wrap(Netfilter.watchLog()));
        names.openKnownNames();
    }

    /** Returns once the connection has ended. */
    void serve() {
        try (gate;
                interceptions) {
            while (true) {
                take(gate.read());
            }
        } catch (IOException e) {
            // The VM has ended, or its gate has hung up on a daemon that stood still.

        }
    }

    /** Returns once the gate acts by the VM's new policy. */
    void followPolicy(boolean endsConnections) {
        names.reopen();
        names.openKnownNames();
        changesDone.drainPermits();
        gate.send('P', ByteBuffer.wrap(new byte[] {flag(policy.get().restrictsNames()), flag(endsConnections)}));
        try {
            if (!changesDone.tryAcquire(CHANGE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new RametException("the VM's gate does not answer");
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void take(GateLink.Frame frame) {
        ByteBuffer payload = frame.payload();
        switch (frame.kind()) {
            case 'N' ->
                Netfilter.read(
                        payload,
                        (packet, isAllowed) -> reports.report(isAllowed, Netfilter.describe(packet)),
                        error -> LOG.log(Level.WARNING, "a VM's netfilter refused a request with error " + error));
            case 'Q' ->
                Question.read(payload.duplicate().position(CLIENT_BYTES))
                        .ifPresent(question -> names.answer(payload.limit(CLIENT_BYTES), question));
            case 'P' -> changesDone.release();
            default -> screening.take(frame);
        }
    }

    private static byte flag(boolean isSet) {
        return (byte) (isSet ? 1 : 0);
    }
}
