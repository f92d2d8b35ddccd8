package dev.ramet.core.internal.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerEditsTest {
    @Test
    void takesTheEditsOfTheSpecAndOfEveryDeviceOnce() {
        assertEquals(
                new ContainerEdits(
                        List.of("A=1", "B=2=3"),
                        List.of(
                                new ContainerEdits.Exposure("/dev/ctl", "/dev/ctl", true),
                                new ContainerEdits.Exposure("/driver/a", "/lib/a", false),
                                new ContainerEdits.Exposure("/dev/one", "/dev/gpu", true),
                                new ContainerEdits.Exposure("/run/s", "/s", true))),
                parse("""
                        {"cdiVersion": "0.6.0", "devices": [{"containerEdits": {"env": ["B=2=3"], "hooks": [],
                          "deviceNodes": [{"path": "/dev/ctl"}, {"path": "/dev/gpu", "hostPath": "/dev/one"}],
                          "mounts": [{"hostPath": "/run/s", "containerPath": "/s", "options": ["bind", "rw"]}]}}],
                         "containerEdits": {"env": ["A=1"], "deviceNodes": [{"path": "/dev/ctl"}],
                          "mounts": [{"hostPath": "/driver/a", "containerPath": "/lib/a"}]}}"""));
        assertEquals(new ContainerEdits(List.of(), List.of()), parse(" \n"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"hooks": [{"path": "/x"}]}          | asks for hooks
            {"env": ["=x"]}                      | not NAME=VALUE
            {"deviceNodes": [{"path": "gpu"}]}   | not an absolute path
            {"mounts": [7]}                      | not an absolute path
            {                                    | is not JSON
            """)
    void refusesWhatItCannotApply(String edits, String complaint) {
        String message = assertThrows(
                        RametException.class, () -> parse("{\"cdiVersion\": \"1\", \"containerEdits\": " + edits + "}"))
                .getMessage();
        assertTrue(message.contains(complaint), message);
    }

    private static ContainerEdits parse(String spec) {
        return ContainerEdits.parse(spec.getBytes(UTF_8));
    }
}
