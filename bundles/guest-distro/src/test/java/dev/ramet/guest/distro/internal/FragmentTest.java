package dev.ramet.guest.distro.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FragmentTest {
    private static final String CLEAN = "CONFIG_A=y\nCONFIG_B=n\nCONFIG_MT76x0U=y\nCONFIG_NAME=\"a # b\"\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                CLEAN,
                "\uFEFF# mine\r\n\r\nCONFIG_NAME=\"a # b\"\r\nCONFIG_MT76x0U=y\r\n# CONFIG_B\u00A0is not set\r\nCONFIG_A=y",
                "CONFIG_A=n\n  config_a = Y  # later wins\n\tCONFIG_B=N\nCONFIG_MT76x0U=y\nCONFIG_NAME=\"a # b\" \n",
            })
    void aFileAsPeopleSaveItIsTheCleanOne(String saved) throws IOException {
        assertEquals(CLEAN, read(saved).text());
    }

    @ParameterizedTest
    @ValueSource(strings = {"A=y", "CONFIG_A", "CONFIG_A=", "CONFIG_A=y CONFIG_B=y", "CONFIG_A=$(id)"})
    void anOddLineIsNamed(String line) {
        String message =
                assertThrows(RametException.class, () -> read("\n" + line)).getMessage();
        assertTrue(message.contains("fragment, line 2: \"" + line + "\""), message);
    }

    @Test
    void theUsersOptionsWinAndThoseThatDidNotTakeAreFound() throws IOException {
        Fragment wanted = read("CONFIG_A=n\nCONFIG_B=m\nCONFIG_C=y\nCONFIG_D=y");
        assertEquals(
                "CONFIG_A=n\nCONFIG_B=m\nCONFIG_C=y\nCONFIG_D=y\nCONFIG_E=y\n",
                wanted.over(read("CONFIG_A=y\nCONFIG_E=y")).text());
        assertEquals(List.of("CONFIG_B=m", "CONFIG_C=y"), wanted.missingFrom(read("CONFIG_B=y\nCONFIG_D=y")));
    }

    private Fragment read(String text) throws IOException {
        return Fragment.read(Files.writeString(folder.resolve("fragment"), text));
    }
}
