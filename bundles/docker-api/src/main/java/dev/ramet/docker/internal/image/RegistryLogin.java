package dev.ramet.docker.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Caller;
import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** The login that a client sends with a pull, which skopeo is given as a file. */
final class RegistryLogin {
    private RegistryLogin() {}

    static Caller addTo(Caller caller, String header, String registry, Scratch scratch, Undo afterwards)
            throws IOException {
        JsonNode login = parse(header);
        String user = login.path("username").asText("");
        String token = login.path("identitytoken").asText("");
        String auth = user.isEmpty()
                ? login.path("auth").asText("")
                : Base64.getEncoder()
                        .encodeToString((user + ":" + login.path("password").asText("")).getBytes(UTF_8));
        if (auth.isEmpty() && token.isEmpty()) {
            return caller;
        }
        ObjectNode content = Json.MAPPER.createObjectNode();
        content.putObject("auths").putObject(registry).put("auth", auth).put("identitytoken", token);
        Map<String, String> variables = new HashMap<>(caller.environment());
        variables.put(
                "REGISTRY_AUTH_FILE",
                Files.writeString(scratch.newFile(afterwards), content.toString())
                        .toString());
        return new Caller(caller.directory(), variables, caller.progress());
    }

    /** Clients use either alphabet. */
    private static JsonNode parse(String header) {
        try {
            return Json.MAPPER.readTree(
                    Base64.getUrlDecoder().decode(header.replace('+', '-').replace('/', '_')));
        } catch (IOException | IllegalArgumentException e) {
            return MissingNode.getInstance();
        }
    }
}
