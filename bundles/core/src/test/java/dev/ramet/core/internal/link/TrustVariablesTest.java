package dev.ramet.core.internal.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrustVariablesTest {
    private static ProcessSpec with(String variable) {
        return ProcessSpec.of(List.of("true")).withEnvironment(variable == null ? List.of() : List.of(variable));
    }

    /** {@code @} stands for the agent's folder, and {@code OWN} for its copy of /own. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                   |                           | SSL_CERT_FILE       | @bundle.pem
        SSL_CERT_FILE=             | SSL_CERT_FILE=            | SSL_CERT_FILE       | @bundle.pem
        SSL_CERT_FILE=/own         | SSL_CERT_FILE=/own        | SSL_CERT_FILE       | OWN
        SSL_CERT_FILE=/own         | SSL_CERT_FILE=/own        | CURL_CA_BUNDLE      | OWN
        SSL_CERT_FILE=/own         | SSL_CERT_FILE=/own        | REQUESTS_CA_BUNDLE  | @bundle.pem
        CURL_CA_BUNDLE=/own        | CURL_CA_BUNDLE=/own       | REQUESTS_CA_BUNDLE  | OWN
        PIP_CERT=/own              | PIP_CERT=/own             | PIP_CERT            | OWN
                                   |                           | PIP_CERT            | ''
                                   | SSL_CERT_FILE=/own        | SSL_CERT_FILE       | /own
        SSL_CERT_FILE=own.pem      | SSL_CERT_FILE=own.pem     | SSL_CERT_FILE       | own.pem
                                   | JAVA_TOOL_OPTIONS=-Xmx1g  | JAVA_TOOL_OPTIONS   | -Xmx1g -Djavax.net.ssl.trustStore=@java.p12
        | JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStore=/own    | JAVA_TOOL_OPTIONS   | -Djavax.net.ssl.trustStore=/own
        """)
    void whatTheImageOrTheUserNamesIsKept(String ofWorkload, String ofCommand, String name, String value) {
        VmSpec vm = VmSpec.of("image", with(ofWorkload))
                .withSecurity(SecuritySpec.DEFAULTS.withAuthorities(List.of("api.test")));
        assertEquals(
                value.replace("@", "/dev/ramet-trust/").replace("OWN", TrustVariables.extended("/own")),
                new TrustVariables(TrustVariables.addTo(with(ofCommand), vm)).get(name));
    }

    @Test
    void aVmWithoutAuthoritiesGetsNoVariable() {
        assertEquals(with("A=b"), TrustVariables.addTo(with("A=b"), VmSpec.of("image", with("A=b"))));
    }

    @Test
    void theLastTrustStoreIsJavasOwnHoweverItIsQuoted() {
        assertEquals(
                "/my store",
                new TrustVariables(
                                with(
                                        "JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStore=/a -Djavax.net.ssl.trustStore='/my store' -Djavax.net.ssl.trustStoreType=JKS"))
                        .namedStore());
    }

    @Test
    void onlyWhatTheFilesAreMadeFromMakesACloneRenewThem() {
        long mark = new Trust(List.of("one"), with(null)).mark();
        assertEquals(mark, new Trust(List.of("one"), with("RAMET_SEED=1")).mark());
        assertNotEquals(mark, new Trust(List.of("other"), with(null)).mark());
        assertNotEquals(mark, new Trust(List.of("one"), with("SSL_CERT_FILE=/own")).mark());
    }

    @Test
    void aRecordFromBeforeAuthoritiesOpens() throws IOException {
        ObjectNode stored = Json.MAPPER.valueToTree(SecuritySpec.DEFAULTS);
        assertEquals(
                SecuritySpec.DEFAULTS,
                Json.MAPPER.treeToValue(stored.without(List.of("authorities", "certificates")), SecuritySpec.class));
    }
}
