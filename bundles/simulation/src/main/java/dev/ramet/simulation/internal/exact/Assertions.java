package dev.ramet.simulation.internal.exact;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.simulation.internal.report.Assertion;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Collects the assertions that the Antithesis SDKs report. */
final class Assertions {
    private static final int MAX_ASSERTIONS = 10_000;
    private static final int MAX_DETAILS = 500;

    /** One report of an assertion. The place says where it is, and with what details it was reached. */
    record Hit(Assertion assertion, String place) {}

    private record Key(Assertion.Kind kind, String message) {}

    private final Map<Key, Assertion> all = new LinkedHashMap<>();

    Assertions(List<Assertion> earlier) {
        earlier.forEach(this::add);
    }

    /** Empty for a report that is no assertion, or that tells nothing new. */
    Optional<Hit> take(String service, String json) {
        JsonNode report;
        try {
            report = Json.MAPPER.readTree(json).path("antithesis_assert");
        } catch (JsonProcessingException e) {
            throw new RametException(service + " reported an assertion that is no JSON, or is over 200,000 bytes", e);
        }
        if (!report.isObject()) {
            return Optional.empty();
        }
        boolean hit = report.path("hit").asBoolean();
        boolean condition = report.path("condition").asBoolean();
        Assertion assertion = new Assertion(
                kindOf(report), RawText.tame(report.path("message").asText()), hit && condition, hit && !condition);
        return add(assertion) && hit ? Optional.of(new Hit(assertion, placeOf(service, report))) : Optional.empty();
    }

    List<Assertion> all() {
        return List.copyOf(all.values());
    }

    /** Returns whether that changed anything. */
    boolean add(Assertion assertion) {
        Key key = new Key(assertion.kind(), assertion.message());
        Assertion before = all.get(key);
        if (before == null && all.size() == MAX_ASSERTIONS) {
            throw RametException.exhausted("the system has over " + MAX_ASSERTIONS + " assertions");
        }
        return !all.merge(key, assertion, Assertion::and).equals(before);
    }

    private static Assertion.Kind kindOf(JsonNode report) {
        boolean mustHit = report.path("must_hit").asBoolean();
        return switch (report.path("assert_type").asText()) {
            case "always" -> mustHit ? Assertion.Kind.ALWAYS : Assertion.Kind.ALWAYS_OR_UNREACHABLE;
            case "sometimes" -> Assertion.Kind.SOMETIMES;
            default -> mustHit ? Assertion.Kind.REACHABLE : Assertion.Kind.UNREACHABLE;
        };
    }

    private static String placeOf(String service, JsonNode report) {
        JsonNode location = report.path("location");
        String details = report.path("details").isEmpty() ? "" : ", with " + report.path("details");
        return RawText.tame("in %s at %s:%d%s"
                .formatted(
                        service,
                        location.path("file").asText(),
                        location.path("begin_line").asInt(),
                        details.substring(0, Math.min(details.length(), MAX_DETAILS))));
    }
}
