package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * Calls a test host's HTTP API with curl.
 *
 * @param target curl's arguments that say where and as whom, ending in the URL of {@code /v1}
 */
public record ApiClient(TestHost host, String target) {
    /** An answer. */
    public record Reply(int status, String text) {
        public JsonNode json() {
            assertEquals(2, status / 100, text);
            return new Result(0, text, "").json();
        }

        public String get(String field) {
            return json().get(field).asText();
        }

        /** That field of each of a page's items. */
        public List<String> each(String field) {
            return json().get("items")
                    .valueStream()
                    .map(item -> item.get(field).asText())
                    .toList();
        }

        public List<JsonNode> lines() {
            assertEquals(200, status, text);
            return text.lines()
                    .filter(line -> !line.isEmpty())
                    .map(line -> new Result(0, line, "").json())
                    .toList();
        }

        public void assertError(int expected, String kind, String cause) {
            JsonNode error = new Result(0, text, "").json().path("error");
            assertEquals(
                    expected + " " + kind, status + " " + error.path("kind").asText(), text);
            assertTrue(error.path("message").asText().contains(cause), text);
        }
    }

    /** On the owner's socket of the daemon that runs now. */
    public static ApiClient ofOwner(TestHost host) {
        return new ApiClient(
                host,
                "--unix-socket " + variables(host, "").get("RAMET_API_SOCKET").asText() + " http://ramet/v1");
    }

    /** Over TCP, with a new token that has these arguments of {@code token create}. */
    public static ApiClient ofToken(TestHost host, String arguments) {
        return new ApiClient(
                host,
                "--oauth2-bearer %s %s/v1"
                        .formatted(
                                host.text("ramet token create " + arguments),
                                variables(host, "--tcp").get("RAMET_API_URL").asText()));
    }

    public Reply get(String path) {
        return call("GET", path, "");
    }

    public Reply post(String path, String body) {
        return send("POST", path, body, "");
    }

    /** The body is JSON with single quotes in place of double ones. */
    public Reply send(String method, String path, String body, String options) {
        return call(method, path, options + " --data-binary '" + body.replace('\'', '"') + "'");
    }

    public Reply call(String method, String path, String options) {
        String printed = host.text(curl(path) + " -w '\\n%{http_code}' -X " + method + " " + options);
        int end = printed.lastIndexOf('\n');
        return new Reply(Integer.parseInt(printed.substring(end + 1)), printed.substring(0, Math.max(0, end)));
    }

    /** For a script. */
    public String curl(String path) {
        return "curl -sSN " + target + "'" + path + "'";
    }

    /** What the line prints. */
    public String shell(String vm, String line) {
        return post("/vms/" + vm + "/exec", "{'command': ['sh', '-c', '" + line + "']}")
                .get("stdout")
                .strip();
    }

    private static JsonNode variables(TestHost host, String options) {
        return host.run("ramet env api --json " + options).json();
    }
}
