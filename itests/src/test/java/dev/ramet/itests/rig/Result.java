package dev.ramet.itests.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a script did. Bytes are held one to a character, so binary output compares exactly. */
public record Result(int status, String stdout, String stderr) {
    /** Runs a command with no input, and kills it and its children if it takes over five minutes. */
    public static Result of(ProcessBuilder command) {
        return of(command, Duration.ofMinutes(5L * Checkout.SCALE));
    }

    public static Result of(ProcessBuilder command, Duration limit) {
        try {
            Path out = Files.createTempFile("ramet-test", ".out");
            Path err = Files.createTempFile("ramet-test", ".err");
            try {
                Process process = command.redirectInput(new File("/dev/null"))
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
                if (!process.waitFor(limit)) {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                    process.destroyForcibly();
                    fail("timed out: " + command.command() + "\n" + Files.readString(err, ISO_8859_1));
                }
                return new Result(
                        process.exitValue(), Files.readString(out, ISO_8859_1), Files.readString(err, ISO_8859_1));
            } finally {
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** The output of a script that must have succeeded. */
    public String text() {
        assertEquals(0, status, this::toString);
        return stdout.strip();
    }

    public JsonNode json() {
        try {
            return new ObjectMapper().readTree(text());
        } catch (JsonProcessingException e) {
            throw new AssertionError(stdout, e);
        }
    }

    /** Ramet refused, in a few lines that name the cause. */
    public void assertRefused(String cause) {
        assertEquals(125, status, this::toString);
        assertTrue(stderr.contains(cause), this::toString);
        assertFalse(stderr.contains("Exception") || stderr.contains("internal error"), this::toString);
    }
}
