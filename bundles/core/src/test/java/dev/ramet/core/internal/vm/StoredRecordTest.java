package dev.ramet.core.internal.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.device.Plugged;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A record as format 1 wrote it. It must open in every later release. */
class StoredRecordTest {
    private static final Path SAMPLE = Path.of("src/test/resources/vm-format-1.json");

    @Test
    void formatOneOpensWhole(@TempDir Path folder) throws IOException {
        VmRecord vm = VmRecord.FORMAT.read(SAMPLE);
        assertEquals(VmInfo.Status.RUNNING, vm.info().status());
        assertEquals(List.of("sleep", "1000"), vm.info().command());

        VmRecord.FORMAT.write(folder.resolve("vm.json"), vm);
        ObjectNode expected = (ObjectNode) Json.MAPPER.readTree(SAMPLE.toFile());
        LaterFields.addTo(expected.withObjectProperty("blueprint"));
        expected.set("term", Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(Term.UNLIMITED)));
        expected.withObjectProperty("origin").put("disk_only", false);
        expected.withObjectProperty("state").withObjectProperty("boot").putArray("addresses");
        expected.withObjectProperty("state").withObjectProperty("boot").putNull("started");
        expected.withObjectProperty("state").set("plugged", Json.MAPPER.valueToTree(Plugged.NOTHING));
        expected.withObjectProperty("state").withObjectProperty("boot").putArray("interfaces");
        expected.withObjectProperty("state")
                .putNull("last_exit")
                .set("health_log", Json.MAPPER.valueToTree(HealthLog.EMPTY));
        assertEquals(
                expected,
                ((ObjectNode) Json.MAPPER.readTree(folder.resolve("vm.json").toFile())).without("check"));
    }

    @ParameterizedTest
    @CsvSource({
        "'\"format\" : 1', '\"format\" : 2', upgrade Ramet",
        "'\"state\"', '\"other\"', is damaged",
        "'}', '', is damaged"
    })
    void aNewerOrDamagedRecordIsNamed(String from, String to, String complaint, @TempDir Path folder)
            throws IOException {
        Path file = Files.writeString(
                folder.resolve("vm.json"), Files.readString(SAMPLE).replace(from, to));
        String message = assertThrows(RametException.class, () -> VmRecord.FORMAT.read(file))
                .getMessage();
        assertTrue(message.contains(complaint) && message.contains(file.toString()), message);
    }
}
