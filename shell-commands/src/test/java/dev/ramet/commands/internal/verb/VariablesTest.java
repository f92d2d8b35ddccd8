package dev.ramet.commands.internal.verb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VariablesTest {
    @TempDir
    Path folder;

    @Test
    void aWindowsFileGivesTheCleanResult() throws IOException {
        assertEquals(List.of("A=1", "B=x y", "OWN=mine"), read("\uFEFFA=1\r\n\r\n  # note\r\nB=x y\r\nOWN \r\nABSENT"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"A = 1", "export A=1", "=1"})
    void aLineThatIsNoAssignmentIsNamed(String line) {
        String message =
                assertThrows(RametException.class, () -> read("OK=1\n" + line)).getMessage();
        assertTrue(message.contains("line 2"), message);
    }

    private List<String> read(String content) throws IOException {
        Variables variables = new Variables(Map.of("OWN", "mine"));
        variables.addFile(Files.writeString(folder.resolve("vars"), content));
        return variables.entries();
    }
}
