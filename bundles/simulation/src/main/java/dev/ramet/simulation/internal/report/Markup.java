package dev.ramet.simulation.internal.report;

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

    static String seconds(long millis) {
        return String.format(Locale.ROOT, "%.2f", millis / 1000.0);
    }
}
