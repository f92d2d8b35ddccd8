package dev.ramet.core.internal.link;

import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The variables that point TLS clients at the files which {@code agent/trust.c} writes. They are added as each command starts,
 * so no record has them, and no image that is made of the VM.
 */
final class TrustVariables {
    private static final String FOLDER = "/dev/ramet-trust/";
    private static final String OPENSSL = "SSL_CERT_FILE";
    private static final String CURL = "CURL_CA_BUNDLE";
    private static final String REQUESTS = "REQUESTS_CA_BUNDLE";
    private static final String GIT = "GIT_SSL_CAINFO";
    private static final String NODE = "NODE_EXTRA_CA_CERTS";
    private static final String JAVA = "JAVA_TOOL_OPTIONS";

    /** Each names a file of certificates. Those after Node's are only changed, since their programs also read one of the others. */
    private static final List<String> NAMING_FILES = List.of(
            OPENSSL,
            CURL,
            REQUESTS,
            GIT,
            NODE,
            "PIP_CERT",
            "NPM_CONFIG_CAFILE",
            "npm_config_cafile",
            "AWS_CA_BUNDLE",
            "CARGO_HTTP_CAINFO");

    private static final String STORE_OPTION = "-Djavax.net.ssl.trustStore=";
    private static final Pattern STORE =
            Pattern.compile(Pattern.quote(STORE_OPTION) + "(?:\"([^\"]*)\"|'([^']*)'|([^\\s\"']*))");

    private final Map<String, String> values = new LinkedHashMap<>();

    TrustVariables(ProcessSpec process) {
        process.environment().stream()
                .map(entry -> entry.split("=", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> values.put(parts[0], parts[1]));
    }

    /** A command in that VM's container. A file that only this command names is its own choice, and stays. */
    static ProcessSpec addTo(ProcessSpec process, VmSpec vm) {
        if (!vm.security().addsTrust()) {
            return process;
        }
        TrustVariables command = new TrustVariables(process);
        command.redirect(new TrustVariables(vm.workload().process()));
        return process.withEnvironment(command.values.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList());
    }

    String get(String name) {
        return values.getOrDefault(name, "");
    }

    /** The files of certificates that the image or the user has named. */
    List<String> namedFiles() {
        return NAMING_FILES.stream()
                .map(this::get)
                .filter(TrustVariables::isExtensible)
                .distinct()
                .toList();
    }

    /** Where the agent puts such a file with the authorities added. */
    static String extended(String path) {
        return FOLDER + Digests.hex(Digests.of(RawText.encode(path))).substring(0, 16) + ".pem";
    }

    /** Likewise for Java, or empty. */
    String namedStore() {
        return anyStore().filter(TrustVariables::isExtensible).orElse("");
    }

    /** The last of an option wins. */
    private Optional<String> anyStore() {
        return STORE.matcher(get(JAVA))
                .results()
                .flatMap(option -> Stream.of(1, 2, 3).flatMap(group -> Stream.ofNullable(option.group(group))))
                .reduce((_, later) -> later);
    }

    private void redirect(TrustVariables workload) {
        List<String> extensible = workload.namedFiles();
        NAMING_FILES.stream()
                .filter(name -> extensible.contains(get(name)))
                .forEach(name -> values.put(name, extended(get(name))));
        // Unless it is set, each has what its programs would have fallen back on.
        boolean curlHasItsOwn = !get(CURL).isEmpty();
        setUnlessSet(OPENSSL, FOLDER + "bundle.pem");
        setUnlessSet(CURL, get(OPENSSL));
        setUnlessSet(REQUESTS, curlHasItsOwn ? get(CURL) : FOLDER + "bundle.pem");
        setUnlessSet(GIT, FOLDER + "bundle.pem");
        setUnlessSet(NODE, FOLDER + "added.pem");
        if (anyStore().filter(own -> !own.equals(workload.namedStore())).isEmpty()) {
            values.put(JAVA, (get(JAVA) + " " + STORE_OPTION + FOLDER + "java.p12").strip());
        }
    }

    private void setUnlessSet(String name, String value) {
        if (get(name).isEmpty()) {
            values.put(name, value);
        }
    }

    private static boolean isExtensible(String path) {
        return path.startsWith("/") && !path.startsWith(FOLDER);
    }
}
