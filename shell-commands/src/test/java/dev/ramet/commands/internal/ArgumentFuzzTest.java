package dev.ramet.commands.internal;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Every option of every command, given pieces of real values in random orders. */
class ArgumentFuzzTest {
    private static final List<String> PIECES = List.of(
            "",
            ":",
            ",",
            "/",
            ".",
            "..",
            "-",
            "=",
            "*",
            "[",
            "]",
            "::",
            "%",
            " ",
            "\n",
            "\"",
            "\\",
            "\udc80",
            "0",
            "1",
            "80",
            "65536",
            "2147483648",
            "99999999999999999999",
            "127.0.0.1",
            "2001:db8::",
            "tcp",
            "m",
            "g",
            "s",
            "h",
            "e9",
            "a",
            "ro",
            "auto",
            "NaN");

    @Test
    void aValueIsTakenOrRefusedInPlainWords() {
        Random random = new Random(3);
        int taken = 0;
        for (String name : Catalog.names()) {
            CommandLine parser = Catalog.parser(name).orElseThrow();
            for (CommandLine.Model.OptionSpec option : parser.getCommandSpec().options()) {
                for (int round = 0; round < 300 && option.converters().length > 0; round++) {
                    String value = random.ints(1 + random.nextInt(5), 0, PIECES.size())
                            .mapToObj(PIECES::get)
                            .collect(Collectors.joining());
                    try {
                        option.converters()[0].convert(value);
                        taken++;
                    } catch (RametException | CommandLine.TypeConversionException refusal) {
                        assertFalse(refusal.getMessage().isBlank());
                    } catch (Exception e) {
                        throw new AssertionError(name + " " + option.longestName() + "=" + value, e);
                    }
                }
            }
        }
        assertTrue(taken > 100, "only " + taken + " values were taken");
    }
}
