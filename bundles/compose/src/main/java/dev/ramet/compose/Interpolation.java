package dev.ramet.compose;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in {@code $NAME} and <code>${NAME}</code>, with a shell's {@code -}, {@code +} and {@code ?} forms. */
final class Interpolation {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern BRACED =
            Pattern.compile("([A-Za-z_][A-Za-z0-9_]*)(?:(:?)([-+?])(.*))?", Pattern.DOTALL);
    private static final int MAX_DEPTH = 16;
    private static final int MAX_TOTAL_CHARACTERS = 16 << 20;

    private final Function<String, Optional<String>> variables;
    private final Progress progress;
    private final Set<String> missed = new HashSet<>();
    private long written;

    Interpolation(Function<String, Optional<String>> variables, Progress progress) {
        this.variables = variables;
        this.progress = progress;
    }

    String apply(String text) {
        return apply(text, 0);
    }

    private String apply(String text, int depth) {
        if (depth > MAX_DEPTH) {
            throw RametException.invalid("variables are nested more than " + MAX_DEPTH + " deep");
        }
        StringBuilder filled = new StringBuilder();
        Matcher name = NAME.matcher(text);
        int at = 0;
        for (int dollar = text.indexOf('$'); dollar >= 0; dollar = text.indexOf('$', at)) {
            filled.append(text, at, dollar);
            if (text.startsWith("${", dollar)) {
                at = endOfBraces(text, dollar);
                filled.append(counted(braced(text.substring(dollar + 2, at - 1), depth)));
            } else if (name.region(dollar + 1, text.length()).lookingAt()) {
                at = name.end();
                filled.append(counted(plain(name.group())));
            } else {
                at = dollar + (text.startsWith("$$", dollar) ? 2 : 1);
                filled.append('$');
            }
        }
        return counted(filled.append(text, at, text.length()).toString());
    }

    private String braced(String inside, int depth) {
        Matcher parts = BRACED.matcher(inside);
        if (!parts.matches()) {
            throw RametException.invalid("${" + inside + "} is no variable; write $$ for a dollar sign");
        }
        if (parts.group(3) == null) {
            return plain(inside);
        }
        Optional<String> value =
                variables.apply(parts.group(1)).filter(text -> parts.group(2).isEmpty() || !text.isEmpty());
        Supplier<String> word = () -> apply(parts.group(4), depth + 1);
        return switch (parts.group(3)) {
            case "-" -> value.orElseGet(word);
            case "+" -> value.isPresent() ? word.get() : "";
            default ->
                value.orElseThrow(() -> RametException.invalid("the variable " + parts.group(1) + " needs a value"
                        + (parts.group(4).isEmpty() ? "" : ": " + word.get())));
        };
    }

    private String plain(String name) {
        return variables.apply(name).orElseGet(() -> {
            if (missed.add(name)) {
                progress.notice("The variable " + name + " is not set, and so stands for nothing; $$" + name
                        + " is left to the guest.");
            }
            return "";
        });
    }

    private String counted(String text) {
        written += text.length();
        if (written > MAX_TOTAL_CHARACTERS) {
            throw RametException.invalid("with its variables filled in, the file is over 16 MiB");
        }
        return text;
    }

    private static int endOfBraces(String text, int start) {
        int open = 0;
        for (int at = start + 1; at < text.length(); at++) {
            open += text.charAt(at) == '{' ? 1 : text.charAt(at) == '}' ? -1 : 0;
            if (open == 0) {
                return at + 1;
            }
        }
        throw RametException.invalid("a ${ is not closed; write $$ for a dollar sign");
    }
}
