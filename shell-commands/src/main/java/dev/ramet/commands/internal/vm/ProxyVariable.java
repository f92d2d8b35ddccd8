package dev.ramet.commands.internal.vm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.service.ProxyLogin;
import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of the caller's proxy variables, with its name and password taken apart from the rest.
 *
 * @param value what the guest is given
 * @param credentials as the URL had them; empty if it had none
 */
public record ProxyVariable(String name, String value, String credentials) {
    private static final List<String> NAMES = Stream.of("http_proxy", "https_proxy", "ftp_proxy", "no_proxy")
            .flatMap(name -> Stream.of(name, name.toUpperCase(Locale.ROOT)))
            .toList();

    /** Up to the last at sign, since a password is not always escaped. */
    private static final Pattern WITH_CREDENTIALS = Pattern.compile("(?s)(\\s*[\\w+.-]+://)?+(.*)@(.*)");

    private static final Pattern PLAIN_HTTP = Pattern.compile("(?i)\\s*(?:http://)?([^/]+)/?");
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
    private static final int HTTP_PORT = 80;
    private static final int MAX_CREDENTIALS_LENGTH = 2000;

    public static List<ProxyVariable> allOf(Map<String, String> environment) {
        return NAMES.stream()
                .filter(environment::containsKey)
                .map(name -> of(name, environment.getOrDefault(name, "")))
                .toList();
    }

    private static ProxyVariable of(String name, String url) {
        Matcher parts = WITH_CREDENTIALS.matcher(url);
        return parts.matches()
                ? new ProxyVariable(
                        name, Objects.requireNonNullElse(parts.group(1), "") + parts.group(3), parts.group(2))
                : new ProxyVariable(name, url, "");
    }

    /** Empty unless it has credentials for a proxy that speaks plain HTTP. */
    public Optional<ProxyLogin> login() {
        Matcher url = PLAIN_HTTP.matcher(value);
        if (credentials.isEmpty() || credentials.length() > MAX_CREDENTIALS_LENGTH || !url.matches()) {
            return Optional.empty();
        }
        try {
            Destination proxy = Destination.parse(url.group(1));
            return Optional.of(new ProxyLogin(
                    proxy.port() == 0 ? new Destination(proxy.target(), HTTP_PORT) : proxy,
                    Base64.getEncoder()
                            .encodeToString(unescape(credentials.contains(":") ? credentials : credentials + ":"))));
        } catch (RametException e) {
            return Optional.empty();
        }
    }

    String entry() {
        return name + "=" + value;
    }

    @Override
    public String toString() {
        return entry();
    }

    private static byte[] unescape(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int done = 0;
        for (Matcher escape = ESCAPE.matcher(text); escape.find(); done = escape.end()) {
            bytes.writeBytes(text.substring(done, escape.start()).getBytes(UTF_8));
            bytes.write(HexFormat.fromHexDigits(escape.group(1)));
        }
        bytes.writeBytes(text.substring(done).getBytes(UTF_8));
        return bytes.toByteArray();
    }
}
