package dev.ramet.core.internal.egress;

import static dev.ramet.fuzz.Target.hex;
import static dev.ramet.fuzz.Target.latin;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.network.Subnet;
import dev.ramet.fuzz.Target;
import java.nio.ByteBuffer;
import java.util.List;

public final class EgressTargets {
    private EgressTargets() {}

    public static List<Target> all() {
        return List.of(
                Target.ofBytes(
                        "tls-hellos",
                        EgressTargets::readGreeting,
                        hex("16 0301 0040 01 00003c 0303" + "00".repeat(32)
                                + "00 0002 1301 01 00 0011 0000 0009 0007 00 0004 612e696f 0017 0000"),
                        latin("GET / HTTP/1.1\r\n")),
                Target.ofBytes(
                        "dns-questions",
                        EgressTargets::answer,
                        hex("1234 0100 0001 0000 0000 0000 01 61 02 696f 00 001c 0001")),
                Target.ofBytes(
                        "logged-packets",
                        input -> Netfilter.read(
                                ByteBuffer.wrap(input), (packet, _) -> Netfilter.describe(packet), _ -> {}),
                        hex("38000000 0004 0000 0000000000000000 02000000 0600 0a00 61000000 1c00 0900"
                                + "45000018 00000000 40060000 0a000002 c0000201 8000 01bb")));
    }

    private static void readGreeting(byte[] input) {
        if (input.length > 0 && Greeting.of(ByteBuffer.wrap(input)) instanceof Greeting.Tls(String name)) {
            assertTrue(name.isEmpty() || ClientHello.NAME.matcher(name).matches(), name);
        }
    }

    private static void answer(byte[] input) {
        List<Subnet> many = Subnet.parse("2001:db8::/64").hosts(null).limit(20).toList();
        Question.read(ByteBuffer.wrap(input)).ifPresent(question -> question.answer(0, question.wanted(many)));
    }
}
