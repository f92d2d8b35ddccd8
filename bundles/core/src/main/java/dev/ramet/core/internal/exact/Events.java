package dev.ramet.core.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Happening;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.egress.Question;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.support.RawText;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a guest's turn, as {@code agent/exact/protocol.h} has it. It answers DNS queries itself. */
record Events(Blueprint blueprint, Orders orders) {
    private static final int TCP = 6;
    private static final int UDP = 17;

    private enum Kind {
        FAILED,
        OUTPUT,
        STARTED,
        ENDED,
        CONNECTED,
        DNS_QUERY,
        REFUSED,
        SDK
    }

    ExactMachine.Turn read(ByteBuffer turn) {
        try {
            long nanos = turn.getLong();
            List<Happening> happenings = new ArrayList<>();
            while (turn.hasRemaining()) {
                Kind kind = Kind.values()[turn.get()];
                int length = turn.getInt();
                read(kind, turn.slice(turn.position(), length).order(ByteOrder.LITTLE_ENDIAN))
                        .ifPresent(happenings::add);
                turn.position(turn.position() + length);
            }
            return new ExactMachine.Turn(nanos, List.copyOf(happenings));
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            throw new RametException("the exact machine has sent a malformed message", e);
        }
    }

    private Optional<? extends Happening> read(Kind kind, ByteBuffer fields) {
        return switch (kind) {
            case FAILED ->
                throw new RametException("the exact machine could not " + RawText.tame(RawText.decode(fields)));
            case OUTPUT -> {
                int channel = fields.getInt();
                Output output =
                        new Output(fields.get() == 1 ? Output.Stream.STDOUT : Output.Stream.STDERR, fields.slice());
                yield Optional.of(
                        channel < ExactMachine.FIRST_CHANNEL
                                ? new Happening.Logged(nameOf(channel), output)
                                : new Happening.Printed(channel, output));
            }
            case STARTED -> Optional.of(new Happening.Started(nameOf(fields.getInt())));
            case ENDED -> {
                int channel = fields.getInt();
                yield Optional.of(
                        channel < ExactMachine.FIRST_CHANNEL
                                ? new Happening.Exited(nameOf(channel), fields.getInt())
                                : new Happening.Ended(channel, fields.getInt()));
            }
            case CONNECTED -> {
                int channel = fields.getInt();
                yield blueprint
                        .serviceAt(address(fields))
                        .map(service -> new Happening.Connected(channel, service.name(), fields.getInt()));
            }
            case DNS_QUERY -> {
                Subnet asker = address(fields);
                int port = fields.getInt();
                yield blueprint
                        .serviceAt(asker)
                        .flatMap(service ->
                                Question.read(fields).flatMap(question -> answer(service, asker, port, question)));
            }
            case REFUSED ->
                blueprint
                        .serviceAt(address(fields))
                        .map(service -> new Happening.Refused(service.name(), target(fields)));
            case SDK -> {
                String service = nameOf(fields.get());
                boolean isEdge = fields.get() == 'c' && fields.remaining() == Long.BYTES;
                yield Optional.of(
                        isEdge
                                ? new Happening.Covered(service, fields.getLong())
                                : new Happening.Reported(service, RawText.decode(fields)));
            }
        };
    }

    private Optional<Happening> answer(Blueprint.Service asker, Subnet address, int port, Question question) {
        String name = asker.vm().network().resolver().links().getOrDefault(question.name(), question.name());
        List<Subnet> found = new ArrayList<>();
        boolean isMember = false;
        for (Blueprint.Service service : blueprint.services()) {
            for (GuestInterface own : service.interfaces()) {
                if (namesOf(service, own).anyMatch(name::equalsIgnoreCase)) {
                    isMember = true;
                    asker.addressOn(own).ifPresent(_ -> found.add(own.address()));
                }
            }
        }
        if (blueprint.hosts().contains(name)) {
            found.add(Blueprint.WORLD.address());
        }
        orders.answerQuery(
                address, port, question.answer(found.isEmpty() ? Question.NO_SUCH_NAME : 0, question.wanted(found)));
        return isMember || !found.isEmpty() || name.equals("localhost") || name.endsWith(".arpa")
                ? Optional.empty()
                : Optional.of(new Happening.Refused(asker.name(), "dns " + name));
    }

    private static Stream<String> namesOf(Blueprint.Service service, GuestInterface on) {
        return Stream.concat(
                Stream.of(service.name(), service.vm().hostname(), service.vm().name()),
                service.vm().network().aliasesOn(String.valueOf(on.network())).stream());
    }

    private static String target(ByteBuffer fields) {
        Subnet address = address(fields);
        return switch (fields.get()) {
            case TCP -> "tcp " + address + ":" + fields.getInt();
            case UDP -> "udp " + address + ":" + fields.getInt();
            default -> "ip " + address;
        };
    }

    private static Subnet address(ByteBuffer fields) {
        byte[] bytes = new byte[Integer.BYTES];
        fields.get(bytes);
        return Subnet.of(bytes);
    }

    private String nameOf(int service) {
        return blueprint.services().get(service).name();
    }
}
