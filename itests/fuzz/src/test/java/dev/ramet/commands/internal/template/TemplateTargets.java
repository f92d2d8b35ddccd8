package dev.ramet.commands.internal.template;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.fuzz.Target;
import dev.ramet.support.Json;
import java.io.IOException;
import java.util.List;

public final class TemplateTargets {
    private TemplateTargets() {}

    public static List<Target> all() throws IOException {
        JsonNode data = Json.MAPPER.readTree("{\"a\": [1, \"b\"], \"c\": {\"d\": null, \"e\": true}}");
        return List.of(
                Target.ofText(
                        "templates",
                        text -> new Template(text).apply(data),
                        "{{range $i, $e := .a -}} {{printf \"%-3d %q\" $i $e | upper}}{{else}}x{{end}}",
                        "{{if eq (index . `c`).d nil}}{{join (split \"a,b\" \",\") \"-\"}}{{else with .c}}{{truncate (json .) 3}}{{end}}"));
    }
}
