package dev.ramet.support;

import dev.ramet.api.RametException;
import java.util.ArrayList;
import java.util.List;

/** The words of a command, with a shell's quotes and backslashes, and nothing else of a shell. */
public final class Words {
    private Words() {}

    /** As one word that a user can paste into a shell. */
    public static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    public static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        char quote = 0;
        for (int at = 0; at < line.length(); at++) {
            char letter = line.charAt(at);
            if (quote == 0 && Character.isWhitespace(letter)) {
                if (inWord) {
                    words.add(word.toString());
                }
                word.setLength(0);
                inWord = false;
                continue;
            }
            inWord = true;
            if (letter == '\\'
                    && at + 1 < line.length()
                    && (quote == 0 || (quote == '"' && "\"\\$`".indexOf(line.charAt(at + 1)) >= 0))) {
                word.append(line.charAt(++at));
            } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
                quote = quote == 0 ? letter : 0;
            } else {
                word.append(letter);
            }
        }
        if (quote != 0) {
            throw RametException.invalid("a quote is not closed");
        }
        if (inWord) {
            words.add(word.toString());
        }
        return words;
    }
}
