package dev.ramet.core.internal.egress;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Subnet;
import dev.ramet.core.internal.network.PolicyRules;
import dev.ramet.support.service.PlainHttp;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides on the connections that one VM's gate holds back; {@code native/gate/screen.c} is the other half. */
final class Screening {
    /** Of all the VM's connections together. */
    private static final int MAX_GREETING_BYTES = 8 << 20;

    private static final char PASS_SOME = 'p';
    private static final char PASS_ALL = 'a';
    private static final char INTERCEPT = 'i';
    private static final char REFUSE = 'r';

    private record Verdict(char kind, int count) {
        static Verdict passIf(boolean isAllowed) {
            return new Verdict(isAllowed ? PASS_ALL : REFUSE, 0);
        }
    }

    /** One connection. It is {@code byName} if only a rule with a name has let it come this far. */
    private static final class Held {
        final boolean byName;
        final int port;
        final Subnet address;
        byte[] greeting = {};
        PlainHttp.@Nullable Reader requests;

        Held(ByteBuffer opened) {
            byName = opened.get() == PolicyRules.BY_NAME_MARK;
            port = opened.getChar();
            byte[] bytes = new byte[opened.remaining()];
            opened.get(bytes);
            address = Subnet.of(bytes);
        }
    }

    private final GateLink gate;
    private final ResolvedNames names;
    private final Interceptions interceptions;
    private final Supplier<PlainHttp> http;
    private final Reports reports;
    private final Map<Integer, Held> held = new HashMap<>();
    private int greetingBytes;

    Screening(
            GateLink gate,
            ResolvedNames names,
            Interceptions interceptions,
            Supplier<PlainHttp> http,
            Reports reports) {
        this.gate = gate;
        this.names = names;
        this.interceptions = interceptions;
        this.http = http;
        this.reports = reports;
    }

    void take(GateLink.Frame frame) {
        ByteBuffer payload = frame.payload();
        int id = payload.getInt();
        Held connection = held.get(id);
        if (frame.kind() == 'O') {
            held.put(id, new Held(payload));
        } else if (frame.kind() == 'E') {
            end(id);
            interceptions.forget(id);
        } else if (connection != null) {
            Verdict verdict = frame.kind() == 'S' ? unchecked(connection) : judge(id, connection, payload);
            if (verdict.kind() == INTERCEPT) {
                end(id);
            }
            gate.send(
                    'V',
                    ByteBuffer.allocate(7)
                            .putInt(id)
                            .put((byte) verdict.kind())
                            .putChar((char) verdict.count())
                            .flip());
        }
    }

    private Verdict judge(int id, Held connection, ByteBuffer bytes) {
        if (connection.requests != null) {
            return verdictOf(connection.requests.next(bytes));
        }
        ByteBuffer all = ByteBuffer.allocate(connection.greeting.length + bytes.remaining())
                .put(connection.greeting)
                .put(bytes)
                .flip();
        keep(connection, new byte[0]);
        if (!connection.byName && !ClientHello.beginsLikeOne(all)) {
            return Verdict.passIf(true);
        }
        return switch (Greeting.of(all)) {
            case Greeting.Tls(String name) -> tls(id, connection, name);
            case Greeting.Other() -> unchecked(connection);
            case Greeting.Http() -> plainHttp(connection, all);
            case Greeting.Unfinished() -> {
                keep(connection, all.array());
                yield all.limit() > Greeting.MAX_BYTES || greetingBytes > MAX_GREETING_BYTES
                        ? Verdict.passIf(reports.report(false, "tcp " + addressOf(connection)))
                        : new Verdict(PASS_SOME, 0);
            }
        };
    }

    private Verdict tls(int id, Held connection, String name) {
        if (connection.byName && !allows("tls", connection, name)) {
            return Verdict.passIf(false);
        }
        return interceptions.expect(id, name, connection.address, connection.port)
                ? new Verdict(INTERCEPT, 0)
                : Verdict.passIf(true);
    }

    private Verdict plainHttp(Held connection, ByteBuffer bytes) {
        try {
            PlainHttp.Reader requests = http.get().read(host -> allows("http", connection, host));
            connection.requests = requests;
            return verdictOf(requests.next(bytes));
        } catch (RametException e) {
            return Verdict.passIf(reports.report(false, "http " + addressOf(connection) + ": " + e.getMessage()));
        }
    }

    private static Verdict verdictOf(PlainHttp.Reading reading) {
        return switch (reading) {
            case PlainHttp.Reading.Passes(int count) -> new Verdict(PASS_SOME, count);
            case PlainHttp.Reading.WebSocket() -> Verdict.passIf(true);
            case PlainHttp.Reading.Refused() -> Verdict.passIf(false);
        };
    }

    private Verdict unchecked(Held connection) {
        return Verdict.passIf(!connection.byName
                || reports.report(
                        connection.requests == null && names.namesPort(connection.address, connection.port),
                        "tcp " + addressOf(connection)));
    }

    private boolean allows(String protocol, Held connection, String name) {
        boolean isAllowed = names.allows(name, connection.address, connection.port);
        String shown = ClientHello.NAME.matcher(name).matches() ? name : "?";
        return reports.report(
                isAllowed,
                protocol + " " + shown + ":" + connection.port + (isAllowed ? "" : " at " + connection.address));
    }

    private static Destination addressOf(Held connection) {
        return new Destination(connection.address.toString(), connection.port);
    }

    private void end(int id) {
        Optional.ofNullable(held.remove(id)).ifPresent(connection -> keep(connection, new byte[0]));
    }

    private void keep(Held connection, byte[] greeting) {
        greetingBytes += greeting.length - connection.greeting.length;
        connection.greeting = greeting;
    }
}
