package dev.ramet.http.internal.v1;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
import dev.ramet.http.internal.server.JettyExchange;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One request whose token has been accepted.
 *
 * @param name of the VM, snapshot or group in its path
 */
record Call(JettyExchange exchange, Tenant tenant, String name) {
    Vm vm() {
        return tenant.vm(name);
    }

    void requireOwner(String what) {
        if (tenant.limits().isPresent()) {
            throw RametException.forbidden("only the owner may " + what);
        }
    }

    List<String> texts(String parameter) {
        List<String> values = exchange.queries(parameter);
        values.forEach(value -> Bodies.requireNoZero(parameter, value));
        return values;
    }

    Optional<String> text(String parameter) {
        List<String> values = texts(parameter);
        if (values.size() > 1) {
            throw RametException.invalid(parameter + " is given more than once");
        }
        return values.stream().findFirst();
    }

    boolean flag(String parameter) {
        return switch (text(parameter).orElse("false").toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw RametException.invalid(parameter + " must be true or false");
        };
    }

    Optional<Long> number(String parameter, long least, long most) {
        return text(parameter).map(text -> {
            try {
                return Bodies.within(parameter, Long.parseLong(text), least, most);
            } catch (NumberFormatException e) {
                throw new RametException(RametException.Kind.INVALID, parameter + " must be a whole number", e);
            }
        });
    }

    <T> T body(Class<T> type) throws IOException {
        return Bodies.read(exchange.body(Exchange.MAX_JSON_BYTES).readAllBytes(), type);
    }

    void reply(int status, Object value) throws IOException {
        exchange.reply(status, "application/json", Json.MAPPER.writeValueAsBytes(value));
    }

    boolean wantsLines() {
        return exchange.header("Accept")
                .filter(types -> types.contains(JsonLines.TYPE))
                .isPresent();
    }

    /** Answers with what the work makes, after its progress if the client has asked for that. */
    void replyCreated(Function<Progress, Object> work) throws IOException {
        if (wantsLines()) {
            JsonLines.send(this, lines -> lines.add(Map.of("result", work.apply(new ProgressLines(lines)))));
        } else {
            reply(201, work.apply(Progress.SILENT));
        }
    }

    /** A digest of its {@code Idempotency-Key}. */
    Optional<String> idempotencyKey() {
        return exchange.header("Idempotency-Key")
                .filter(key -> !key.isBlank())
                .map(key -> Tenants.requestKey(tenant.id(), key));
    }

    static String digest(String text) {
        return Digests.hex(Digests.of(RawText.encode(text))).substring(0, 32);
    }
}
