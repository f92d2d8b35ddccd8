package dev.ramet.commands.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

class ParsersTest {
    /** Each option takes at least one of these. */
    private static final List<String> VALUES = List.of(
            "2",
            "64m",
            "a=b",
            "a",
            "10.0.0.1",
            "a:10.0.0.1",
            "/a",
            "./a:/b",
            "deny",
            "always",
            "linux/arm64",
            "nofile=1",
            "error",
            "host",
            "KILL",
            "false",
            "all");

    static Set<String> frequent() {
        return Parsers.FREQUENT;
    }

    @ParameterizedTest
    @MethodSource("frequent")
    void aCommandInheritsNothingFromTheOneBefore(String name) throws IllegalAccessException {
        Parsers parsers = new Parsers();
        CommandLine parser = parsers.take(name).orElseThrow();
        String[] plain = name.equals("ls") ? new String[0] : new String[] {"subject"};
        CommandLine fresh = Catalog.parser(name).orElseThrow();
        fresh.parseArgs(plain);
        List<String> expected = state(fresh.getCommand());

        List<String> unread = new ArrayList<>();
        for (OptionSpec option : parser.getCommandSpec().options()) {
            Stream<String> words = option.arity().max() == 0
                    ? Stream.of(option.longestName())
                    : VALUES.stream().map(value -> option.longestName() + "=" + value);
            if (words.filter(word -> reads(parser, word, plain)).count() == 0) {
                unread.add(option.longestName());
            }
            parser.parseArgs(plain);
            assertEquals(expected, state(parser.getCommand()), option::longestName);
        }
        assertEquals(List.of(), unread);

        assertNotSame(parser, parsers.take(name).orElseThrow());
        parsers.giveBack(name, parser);
        assertSame(parser, parsers.take(name).orElseThrow());
    }

    private static boolean reads(CommandLine parser, String option, String[] rest) {
        try {
            parser.parseArgs(Stream.concat(Stream.of(option), Stream.of(rest)).toArray(String[]::new));
            return true;
        } catch (CommandLine.ParameterException e) {
            return false;
        }
    }

    /** Fails on a field that picocli would not reset. */
    private static List<String> state(Object command) throws IllegalAccessException {
        List<String> state = new ArrayList<>();
        for (Class<?> type = command.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    assertNotEquals(0, field.getAnnotations().length, field::toString);
                    state.addAll(
                            field.isAnnotationPresent(CommandLine.Mixin.class)
                                    ? state(field.get(command))
                                    : List.of(field + " = " + field.get(command)));
                }
            }
        }
        return state;
    }
}
