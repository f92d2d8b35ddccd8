package dev.ramet.commands.internal.template;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {
    private static String apply(String template) throws IOException {
        return new Template(template).apply(Json.MAPPER.readTree("""
            {"Name": "db", "State": {"Running": true, "ExitCode": 0}, "Args": ["a", "b"], "Ports": {"80/tcp": [{"HostPort": "8080"}]}}"""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
        {{.Name}} {{ .State.Running }}                            # db true
        {{json .Args}}                                            # ["a","b"]
        {{join .Args "+" | upper}}                                # A+B
        {{(index (index .Ports "80/tcp") 0).HostPort}}            # 8080
        {{range $port, $to := .Ports}}{{$port}}={{len $to}}{{end}} # 80/tcp=1
        {{if eq .State.ExitCode 1}}failed{{else}}fine{{end}}      # fine
        {{with .State}}{{.ExitCode}}{{end}}                       # 0
        a {{- .Name -}} b                                         # adbb
        """)
    void givesWhatGoGives(String template, String expected) throws IOException {
        assertEquals(expected, apply(template));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{{.Name", "{{if .Name}}", "{{end}}", "{{shout .Name}}", "{{(.Name}}", "{{.Name \"open}}"})
    void aMistakeIsRefused(String template) {
        assertThrows(RametException.class, () -> apply(template));
    }

    @Test
    void deepNestingIsRefused() {
        assertThrows(RametException.class, () -> apply("{{if .Name}}".repeat(10_000)));
        assertThrows(RametException.class, () -> apply("{{" + "(".repeat(10_000) + "}}"));
    }
}
