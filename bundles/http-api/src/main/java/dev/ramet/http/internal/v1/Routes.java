package dev.ramet.http.internal.v1;

import dev.ramet.api.RametException;
import dev.ramet.http.internal.server.JettyExchange;
import dev.ramet.support.http.Router;
import java.io.IOException;
import java.util.List;

/** The routes below {@code /v1}. Each is reached only with a token, and only with the parameters that it knows. */
final class Routes {
    interface Route {
        void answer(Call call) throws IOException;
    }

    final Router router = new Router();

    /** Such as {@code GET /vms/{vm}/logs?follow&tail}. */
    void on(String signature, Route route) {
        List<String> parts = List.of(signature.split("[?&]"));
        List<String> known = parts.subList(1, parts.size());
        router.on(parts.getFirst().replace(" /", " /v1/"), (exchange, name) -> {
            Call call = new Call((JettyExchange) exchange, exchange.tenant(), name);
            call.exchange().queryNames().stream()
                    .filter(parameter -> !parameter.equals("token") && !known.contains(parameter))
                    .findFirst()
                    .ifPresent(parameter -> {
                        throw RametException.invalid("this path has no parameter \"" + parameter + "\"");
                    });
            route.answer(call);
        });
    }

    void forOwner(String signature, Route route) {
        on(signature, call -> {
            call.requireOwner("use this path");
            route.answer(call);
        });
    }
}
