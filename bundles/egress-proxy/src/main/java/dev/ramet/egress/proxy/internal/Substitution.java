package dev.ramet.egress.proxy.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.support.service.SecretProxy;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;

/** The secrets of one request: it puts them into the guest's headers, and takes them out of the server's. */
final class Substitution {
    static final int MAX_HEADERS_BYTES = 64 << 10;

    /** These concern one connection, or are made anew for the next. */
    private static final Set<String> NOT_PASSED_ON = Set.of(
            "connection",
            "keep-alive",
            "proxy-connection",
            "proxy-authorization",
            "transfer-encoding",
            "upgrade",
            "http2-settings",
            "host",
            "expect",
            "alt-svc",
            "accept-encoding",
            "grpc-accept-encoding",
            "sec-websocket-key",
            "sec-websocket-accept",
            "sec-websocket-version",
            "sec-websocket-extensions");

    private static final Pattern BASIC = Pattern.compile("(?i)(basic +)([a-z0-9+/]+=*)");

    final Mask mask = new Mask();
    private final List<SecretProxy.Credential> credentials;

    Substitution(List<SecretProxy.Credential> credentials) {
        this.credentials = credentials;
        credentials.stream()
                .flatMap(credential -> Stream.ofNullable(credential.value()))
                .forEach(value -> mask.hide(asBytes(value)));
    }

    HttpFields forServer(HttpFields ofGuest) {
        HttpFields.Mutable filled = HttpFields.build();
        int room = MAX_HEADERS_BYTES;
        for (HttpField field : passedOn(ofGuest).toList()) {
            Matcher basic = BASIC.matcher(field.getValue());
            String value = field.getHeader() == HttpHeader.AUTHORIZATION && basic.matches()
                    ? basic.group(1) + fillLogin(basic.group(2))
                    : fill(field.getValue());
            room -= value.length();
            if (room < 0) {
                throw RametException.invalid("the request's headers are over " + MAX_HEADERS_BYTES + " bytes");
            }
            filled.add(field.getName(), value);
        }
        // A compressed reply could not be searched for the value.
        return filled.put(HttpHeader.ACCEPT_ENCODING, "identity");
    }

    HttpFields forGuest(HttpFields ofServer) {
        HttpFields.Mutable masked = HttpFields.build();
        passedOn(ofServer).forEach(field -> masked.add(mask.apply(field.getName()), mask.apply(field.getValue())));
        return masked;
    }

    private static Stream<HttpField> passedOn(HttpFields fields) {
        // gRPC needs "TE: trailers"; any other value asks for compression.
        return fields.stream()
                .filter(field -> !NOT_PASSED_ON.contains(field.getLowerCaseName()))
                .filter(field ->
                        field.getHeader() != HttpHeader.TE || field.getValue().equals("trailers"));
    }

    private String fillLogin(String encoded) {
        String login;
        try {
            login = new String(Base64.getDecoder().decode(encoded), ISO_8859_1);
        } catch (IllegalArgumentException e) {
            return encoded;
        }
        String filled = fill(login);
        if (filled.equals(login)) {
            return encoded;
        }
        String sent = Base64.getEncoder().encodeToString(filled.getBytes(ISO_8859_1));
        mask.hideExactly(sent);
        return sent;
    }

    private String fill(String text) {
        String filled = text;
        for (SecretProxy.Credential credential : credentials) {
            if (text.contains(credential.placeholder())) {
                String value = credential.value();
                if (value == null) {
                    throw RametException.forbidden(credential.placeholder()
                            + " stands for no secret of this host: it was removed, or this VM was given none");
                }
                filled = filled.replace(credential.placeholder(), asBytes(value));
            }
        }
        return filled;
    }

    private static String asBytes(String value) {
        return new String(value.getBytes(UTF_8), ISO_8859_1);
    }
}
