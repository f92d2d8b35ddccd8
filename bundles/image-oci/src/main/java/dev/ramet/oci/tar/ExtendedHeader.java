package dev.ramet.oci.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The pax records that amend one member, in order: a key may repeat. */
final class ExtendedHeader {
    static final char FLAG = 'x';
    static final String XATTR_PREFIX = "SCHILY.xattr.";

    record Setting(String key, String value) {}

    private final List<Setting> settings = new ArrayList<>();

    void add(String key, String value) {
        settings.add(new Setting(key, value));
    }

    /** Adds records of the form {@code LENGTH KEY=VALUE\n}, where the length counts its own digits too. */
    void parse(String records) throws IOException {
        for (int start = 0; start < records.length(); ) {
            int space = records.indexOf(' ', start);
            long length = space < 0 ? 0 : decimal(records.substring(start, space));
            int equals = records.indexOf('=', start);
            if (length > records.length() - start
                    || equals <= space
                    || equals >= start + length
                    || records.charAt(start + (int) length - 1) != '\n') {
                throw new IOException("an extended tar header is damaged");
            }
            start += (int) length;
            add(records.substring(space + 1, equals), records.substring(equals + 1, start - 1));
        }
    }

    byte[] encode() {
        StringBuilder records = new StringBuilder();
        for (Setting setting : settings) {
            String body = " " + setting.key + "=" + setting.value + "\n";
            int length = body.length();
            while (length != body.length() + Integer.toString(length).length()) {
                length++;
            }
            records.append(length).append(body);
        }
        return records.toString().getBytes(ISO_8859_1);
    }

    List<Setting> settings() {
        return settings;
    }

    /** The key's last value. An empty value stands for none. */
    Optional<String> text(String key) {
        for (Setting setting : settings.reversed()) {
            if (setting.key.equals(key)) {
                return Optional.of(setting.value).filter(value -> !value.isEmpty());
            }
        }
        return Optional.empty();
    }

    /** The key's value without its fraction. */
    long number(String key, long otherwise) throws IOException {
        Optional<String> value = text(key);
        return value.isPresent() ? decimal(value.get().split("\\.", 2)[0]) : otherwise;
    }

    Map<String, String> xattrs() {
        Map<String, String> xattrs = new HashMap<>();
        for (Setting setting : settings) {
            if (setting.key.startsWith(XATTR_PREFIX)) {
                xattrs.put(setting.key.substring(XATTR_PREFIX.length()), setting.value);
            }
        }
        return xattrs;
    }

    static long decimal(String digits) throws IOException {
        try {
            return Long.parseLong(digits);
        } catch (NumberFormatException e) {
            throw new IOException("an extended tar header has a bad number", e);
        }
    }
}
