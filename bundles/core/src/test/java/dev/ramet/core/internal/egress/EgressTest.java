package dev.ramet.core.internal.egress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.support.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EgressTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            deny, deny, true
            deny, public, true
            public, public, true
            public, allow, true
            public, deny 0.0.0.0/0, false
            allow, public, false
            public 10.1.0.0/16:80, public 10.0.0.0/8, true
            public 10.0.0.0/8, public 10.0.0.0/8:80, false
            public 10.0.0.0/8, public 10.1.0.0/16, false
            deny example.com, public, false
            deny 203.0.113.1, public, false
            deny example.com, allow, true
            deny *.a.example.com, deny *.example.com, true
            deny example.com, deny *.example.com, false
            deny *.example.com, deny a.example.com, false
            deny 169.254.7.7, allow, false
            deny 169.254.7.7, deny 0.0.0.0/0, false
            deny 169.254.7.7, allow 169.254.0.0/16, true
            """)
    void onePolicyIsWithinAnotherOnlyIfItOpensNothingMore(String inner, String outer, boolean within) {
        assertEquals(within, policy(inner).isWithin(policy(outer)));
    }

    @Test
    void aPolicyThatWasStoredBeforePublicExistedReadsAsBefore() throws JsonProcessingException {
        assertEquals(Egress.CLOSED, Json.MAPPER.readValue("{\"deny\": true, \"allowed\": []}", Egress.class));
        assertEquals(Egress.OPEN, Json.MAPPER.readValue("{\"deny\": false, \"allowed\": []}", Egress.class));
        assertEquals(Egress.PUBLIC, Json.MAPPER.readValue(Json.MAPPER.writeValueAsString(Egress.PUBLIC), Egress.class));
    }

    private static Egress policy(String text) {
        List<String> words = List.of(text.split(" "));
        return Egress.of(
                words.getFirst(), words.stream().skip(1).map(Destination::parse).toList());
    }
}
