package dev.ramet.core.internal.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.support.Struct;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
    /** Whatever was cut short before it, and however the stream is chopped, each whole frame arrives unchanged. */
    @Test
    void findsEveryWholeFrameAmongTornOnes() throws IOException {
        Random random = new Random(1);
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        List<Frame> whole = new ArrayList<>();
        for (int id = 0; id < 2000; id++) {
            byte[] payload = new byte[random.nextInt(300)];
            for (int index = 0; index < payload.length; index++) {
                payload[index] = new byte[] {Frame.END, Frame.ESCAPE, Frame.ESCAPED_END, Frame.ESCAPED_ESCAPE, 0}
                        [random.nextInt(5)];
            }
            Frame frame = new Frame(FrameType.OUTPUT, id, ByteBuffer.wrap(payload));
            ByteBuffer encoded = frame.encode();
            boolean torn = random.nextBoolean();
            byte[] bytes = new byte[torn ? random.nextInt(encoded.limit() - 1) : encoded.limit()];
            encoded.get(bytes);
            wire.writeBytes(bytes);
            if (!torn) {
                whole.add(frame);
            }
        }
        FrameReader reader = new FrameReader(Channels.newChannel(new ByteArrayInputStream(wire.toByteArray()) {
            @Override
            public synchronized int read(byte[] into, int start, int length) {
                return super.read(into, start, Math.min(length, 1 + random.nextInt(50)));
            }
        }));
        for (Frame expected : whole) {
            assertEquals(expected, reader.next());
        }
        assertThrows(EOFException.class, reader::next);
    }

    @Test
    void passesOverAFrameThatIsTooLong() throws IOException {
        ByteBuffer wire = ByteBuffer.allocate(2 << 20)
                .put(new Frame(FrameType.OUTPUT, 1, ByteBuffer.allocate(FrameReader.MAX_FRAME_BYTES)).encode())
                .put(new Frame(FrameType.STARTED, 2, new Struct()).encode());
        assertEquals(
                2,
                new FrameReader(Channels.newChannel(new ByteArrayInputStream(wire.array())))
                        .next()
                        .id());
    }

    @Test
    void paddingEndsATornBlockWithoutCompletingItsFrame() throws IOException {
        Random random = new Random(2);
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        List<Frame> whole = new ArrayList<>();
        for (int id = 0; id < 500; id++) {
            byte[] payload = new byte[Math.max(0, random.nextInt(12) * Frame.BLOCK_BYTES + random.nextInt(3) - 1)];
            random.nextBytes(payload);
            Frame frame = new Frame(FrameType.SHARE_ANSWER, id, ByteBuffer.wrap(payload));
            ByteBuffer encoded = frame.encode();
            boolean torn = random.nextBoolean();
            byte[] bytes = new byte
                    [Math.max(0, encoded.limit() - (torn ? 2 + random.nextInt(random.nextBoolean() ? 4 : 9000) : 0))];
            encoded.get(bytes);
            wire.writeBytes(bytes);
            if (torn) {
                byte[] padding = new byte[Frame.BLOCK_BYTES];
                Frame.padding().get(padding);
                wire.writeBytes(padding);
            } else {
                whole.add(frame);
            }
        }
        FrameReader reader = new FrameReader(Channels.newChannel(new ByteArrayInputStream(wire.toByteArray())));
        reader.expectBlocks();
        for (Frame expected : whole) {
            assertEquals(expected, reader.next());
        }
        assertThrows(EOFException.class, reader::next);
    }
}
