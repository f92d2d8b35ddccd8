package dev.ramet.core.internal.model;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamesTest {
    @Test
    void noNameThatBeginsWithALetterIsThePrefixOfAnId() {
        Stream.generate(Names::newId).limit(1000).forEach(id -> assertTrue(id.matches("[0-9][0-9a-f]{63}"), id));
    }
}
