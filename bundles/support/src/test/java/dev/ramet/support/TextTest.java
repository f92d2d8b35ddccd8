package dev.ramet.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
    @Test
    void anyBytesSurviveBeingText() {
        Random random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            byte[] bytes = new byte[random.nextInt(12)];
            random.nextBytes(bytes);
            assertArrayEquals(bytes, RawText.encode(RawText.decode(ByteBuffer.wrap(bytes))));
        }
        assertEquals("é💀", RawText.decode(UTF_8.encode("é💀")));
    }

    @Test
    void strayBytesSurviveARecord() throws IOException {
        String text = RawText.decode(ByteBuffer.wrap(new byte[] {'a', (byte) 0xFF, (byte) 0x80}));
        assertEquals(text, Json.MAPPER.readValue(Json.MAPPER.writeValueAsBytes(text), String.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void marksAndLineEndsAreDropped(String charset) {
        assertEquals("é\nb\nc\n", TextFiles.decode("f", "\uFEFFé\r\nb\rc\n".getBytes(Charset.forName(charset)), 100));
    }

    @Test
    void aMarkDoesNotChangeWhatBecomesOfStrayBytes() {
        byte[] marked = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF, 'a', (byte) 0xE9};
        assertEquals(RawText.decode(ByteBuffer.wrap(marked, 3, 2)), TextFiles.decode("f", marked, 100));
    }

    @Test
    void binaryAndOversizedFilesAreRefused() {
        assertThrows(RametException.class, () -> TextFiles.decode("f", new byte[] {'a', 0}, 100));
        assertThrows(RametException.class, () -> TextFiles.read(Path.of("/dev/urandom"), 1024));
    }
}
