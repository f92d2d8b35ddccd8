package dev.ramet.core.internal.link;

import static dev.ramet.fuzz.Target.latin;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.fuzz.Fake;
import dev.ramet.fuzz.Target;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

public final class LinkTargets {
    private LinkTargets() {}

    public static List<Target> all() {
        ProcessSpec process = ProcessSpec.of(List.of("sh", "-c", "true")).withEnvironment(List.of("A=b"));
        return List.of(
                Target.ofBytes(
                        "link-frames",
                        LinkTargets::readFrames,
                        frame(FrameType.OUTPUT, 20),
                        frame(FrameType.SHARE_ANSWER, 5000)),
                Target.ofBytes(
                        "file-listings",
                        LinkTargets::readListing,
                        latin("a/b|33188 5 1700000000 9|root|root||c|41471 1 -1 0|app|app|a/b|".replace('|', '\0'))),
                Target.ofBytes(
                        "kept-notes",
                        input -> KeptNote.read(1, ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN)),
                        KeptNote.write(process, "tag").toBuffer().array()));
    }

    private static byte[] frame(FrameType type, int length) {
        ByteBuffer wire = new Frame(type, 0xC0DB, ByteBuffer.allocate(length)).encode();
        return Arrays.copyOf(wire.array(), wire.limit());
    }

    private static void readFrames(byte[] input) throws IOException {
        FrameReader reader = new FrameReader(Channels.newChannel(new ByteArrayInputStream(input)));
        reader.expectBlocks();
        assertThrows(EOFException.class, () -> {
            while (true) {
                assertTrue(reader.next().payload().remaining() < input.length);
            }
        });
    }

    private static void readListing(byte[] input) {
        Iterator<Output> printed = Stream.of(new Output(Output.Stream.STDOUT, ByteBuffer.wrap(input)))
                .iterator();
        Attachment guest = Fake.of(
                Attachment.class,
                Map.of(
                        "next",
                        _ -> Optional.of(printed).filter(Iterator::hasNext).map(Iterator::next),
                        "exitStatus",
                        _ -> 0));
        for (FileEntry entry : new FileAnswer(new GuestStreams(guest)).entriesBelow("/top")) {
            assertFalse((entry.path() + "/").contains("/../"), entry::path);
        }
    }
}
