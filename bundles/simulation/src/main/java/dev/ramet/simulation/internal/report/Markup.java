package dev.ramet.simulation.internal.report;

import java.math.BigDecimal;
import java.util.Locale;

/** Makes users' text safe in XML and HTML, as content or in a quoted attribute. */
final class Markup {
    private Markup() {}

    static String escape(Object text) {
        StringBuilder safe = new StringBuilder();
        text.toString().codePoints().forEach(letter -> {
            if ("<>&\"'".indexOf(letter) >= 0) {
                safe.append("&#").append(letter).append(';');
            } else {
                boolean allowed = letter == '\n'
                        || letter == '\t'
                        || (letter >= ' '
                                && letter != 0xFFFE
                                && letter != 0xFFFF
                                && Character.getType(letter) != Character.SURROGATE);
                safe.appendCodePoint(allowed ? letter : 0xFFFD);
            }
        });
        return safe.toString();
    }

    /** Escaped, and of a bounded length. */
    static String brief(Object text, int length) {
        return escape(shortened(text.toString(), length));
    }

    static String shortened(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 1) + "…";
    }

    /** Such as "1 fault" and "1,200 operations". */
    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** In seconds, to the millisecond. */
    static String moment(long millis) {
        return BigDecimal.valueOf(millis, 3).toPlainString();
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    static String seconds(long millis) {
        return String.format(Locale.ROOT, "%.2f", millis / 1000.0);
    }
}
