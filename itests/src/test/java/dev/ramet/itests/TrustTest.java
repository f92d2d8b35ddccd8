package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import dev.ramet.itests.rig.World;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real clients trust the host's authorities with no set-up, and so can use a secret. */
@Slow
class TrustTest {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    /** All below good.test serve a page, a Git repository, a wheel and an npm package, with a certificate that is its own authority. */
    private static final String SERVER = """
        mkdir site; cd site; echo hello > page
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout world.key -out world.pem -subj /CN=world \\
          -addext 'subjectAltName=DNS:*.good.test,DNS:*.eu.good.test' 2> /dev/null
        git init -q source; cp page source; git -C source add page; git -C source -c user.name=Ada -c user.email=ada@good.test commit -qm page
        git clone -q --bare source repo.git; git -C repo.git update-server-info
        mkdir -p simple/greeting greeting-1.0.dist-info package; echo 'print("hello")' > greeting.py
        printf '%s\\n' 'Metadata-Version: 2.1' 'Name: greeting' 'Version: 1.0' > greeting-1.0.dist-info/METADATA
        printf '%s\\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' 'Tag: py3-none-any' > greeting-1.0.dist-info/WHEEL; : > greeting-1.0.dist-info/RECORD
        python3 -m zipfile -c simple/greeting/greeting-1.0-py3-none-any.whl greeting.py greeting-1.0.dist-info
        echo '{"name": "greeting", "version": "1.0.0"}' > package/package.json; echo 'console.log("hello")' > package/index.js; tar -czf greeting.tgz package
        echo '{"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
          {"name": "greeting", "version": "1.0.0", "dist": {"tarball": "https://api.good.test/greeting.tgz"}}}}' > greeting
        nsenter --target "$(cat ../world.pid)" --net python3 "$REGISTRY" &> /dev/null & echo $! >> ../world.pids
        eventually bash -c ': < /dev/tcp/203.0.113.10/443'
        """;

    /** {@code clients CLIENT HOST} prints "hello" if that client can fetch from the host. Each sends $KEY in its usual way. */
    private static final String CLIENTS = """
        mkdir tools; cat > tools/clients <<'END'
        #!/bin/sh -e
        export HOME=$(mktemp -d); cd "$HOME"; url=https://$2/page login="Bearer $KEY"
        case $1 in
          curl) curl -sSf -H "Authorization: $login" $url ;;
          git) git -c http.extraHeader="Authorization: $login" clone -q https://$2/repo.git; cat repo/page ;;
          pip) pip install -q --retries 0 --timeout 100 --no-compile --target . --index-url https://ada:$KEY@$2/simple greeting; python3 greeting.py ;;
          npm) npm install --loglevel error --no-audit --no-update-notifier --registry https://$2 --//$2/:_authToken=$KEY greeting >&2; node node_modules/greeting ;;
          ssl) python3 -c "if True:
            import ssl, urllib.request as web
            strict = ssl.create_default_context(); strict.verify_flags |= ssl.VERIFY_X509_STRICT
            print(web.urlopen(web.Request('$url', headers={'Authorization': '$login'}), context=strict).read().decode(), end='')" ;;
          requests) python3 -c "import requests; print(requests.get('$url', headers={'Authorization': '$login'}).text, end='')" ;;
          node) node -e "https.get('$url', {headers: {Authorization: '$login'}}, reply => reply.pipe(process.stdout))" ;;
          go) go-fetch $url "$login" ;;
          java) java -cp /opt Fetch $url "$login" ;;
        esac
        END
        chmod 755 tools tools/clients
        """;

    /** {@code each VM HOST CLIENT...} prints each that succeeds, and the complaints of the others. */
    private static final String FUNCTIONS = """
        configure() {
          printf '[secrets]\\ntrusted_certificates = "%s/site/world.pem"\\n' "$HOME" >> "$RAMET_HOME/config.toml"
          ramet secret ls | quietly grep '^KEY ' || echo "$1" | quietly ramet secret create KEY --host api.good.test --host '*.eu.good.test'
        }
        start() { quietly ramet run -d --name "$@" --secret KEY -v "$HOME/tools/clients:/usr/local/bin/clients:ro" "$IMAGE" sleep infinity; }
        each() { local vm=$1 host=$2; shift 2; for client; do
          [ "$(ramet exec $vm clients $client $host 2> said)" = hello ] && echo $client || echo "$client failed at $host: $(cat said)"; done | paste -sd' '; }
        logins() { cut -d' ' -f2- site/seen | sort -u; : > site/seen; }
        configure real-value; : > site/seen
        """;

    @BeforeAll
    static void startTheServer() throws IOException {
        HOST.setVariable("IMAGE", TestImages.withTlsClients());
        HOST.setVariable("REGISTRY", Checkout.ROOT + "/itests/src/test/resources/registry.py");
        HOST.text(CLIENTS + SERVER);
    }

    private static String run(String script) {
        return HOST.run(FUNCTIONS + script, Duration.ofMinutes(15)).text();
    }

    /** The second login is "ada:real-value". Each library of TLS also meets the constraints of a wildcard. */
    @OnBothEngines
    void everyClientOfAnOrdinaryUserOnAReadOnlyRootSendsTheRealValue(String engine) {
        HOST.use(engine);
        assertEquals("""
        curl git pip npm ssl requests node go java
        curl git node go java
        Basic YWRhOnJlYWwtdmFsdWU=
        Bearer real-value""", run("""
        start a --user nobody --read-only --tmpfs /tmp
        each a api.good.test curl git pip npm ssl requests node go java; each a api.eu.good.test curl git node go java; logins
        """));
    }

    @OnBothEngines
    void theWorkloadItsHealthCheckAndItsClonesTrustItAndOnlyAnImportIsRenewed(String engine) {
        HOST.use(engine);
        assertEquals("""
        hello
        curl java
        the same files
        no key
        curl java
        other files
        hello-again
        Bearer other-value""", run("""
        quietly ramet create --name a --secret KEY --health-cmd 'clients curl api.good.test' --health-timeout 60s "$IMAGE" \\
          sh -c 'clients curl api.good.test; until [ -e /go ]; do sleep 0.2; done; clients curl api.good.test | sed s/$/-again/; sleep infinity'
        ramet cp tools/clients a:/usr/bin/clients; quietly ramet start a
        eventually is a health healthy; eventually logged a hello; ramet logs a; ramet exec a touch /dev/ramet-trust/mine
        quietly ramet snapshot create a --tag warm; quietly ramet clone warm --name b; each b api.good.test curl java
        ramet exec b test -e /dev/ramet-trust/mine && echo the same files
        ramet exec b sh -c '! grep -rq PRIVATE /dev/ramet-trust' && echo no key
        ramet snapshot export warm warm.zip >&2; quietly ramet rm -f -t 0 a b; : > site/seen
        rm -rf there; mkdir -m 700 there; sed '/secrets/,$d' "$RAMET_HOME/config.toml" > there/config.toml
        export RAMET_HOME=$PWD/there; trap 'ramet rm -f -t 0 --all; ramet daemon stop' EXIT; configure other-value
        ramet snapshot import warm.zip >&2; quietly ramet clone warm --name c --secret KEY; each c api.good.test curl java
        ramet exec c test ! -e /dev/ramet-trust/mine && echo other files
        ramet exec c touch /go; eventually logged c hello-again; ramet logs c; logins; exec > /dev/null
        """));
    }

    /** corp.good.test has no secret, so its own certificate reaches the guest. */
    @Test
    void whatTheImageTrustsStaysTrusted() {
        assertEquals("""
        curl failed at java failed at
        curl failed at
        curl git ssl requests go java
        curl git ssl requests go java""", run("""
        refusing() { each a corp.good.test curl java | grep -o '[a-z]* failed at' | xargs; }
        start a; refusing; corp=/usr/local/share/ca-certificates/corp.crt; ramet cp site/world.pem a:$corp
        ramet exec a keytool -importcert -noprompt -cacerts -storepass changeit -file $corp >&2; quietly ramet restart -t 0 a; refusing
        ramet exec a update-ca-certificates >&2; quietly ramet restart -t 0 a
        for host in corp api; do each a $host.good.test curl git ssl requests go java; done
        """));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        SSL_CERT_FILE=/own/world.pem                                                                          | curl ssl go
        REQUESTS_CA_BUNDLE=/own/world.pem                                                                     | requests pip
        GIT_SSL_CAINFO=/own/world.pem                                                                         | git
        NODE_EXTRA_CA_CERTS=/own/world.pem                                                                    | node
        JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStore=/own/corp.jks -Djavax.net.ssl.trustStorePassword=secret1 | java
        JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStore=/own/open.p12                                            | java
        """)
    void aFileThatTheUserNamesStaysTrusted(String variable, String clients) {
        HOST.setVariable("KEYTOOL", System.getProperty("java.home") + "/bin/keytool");
        assertEquals(clients + "\n" + clients, run("""
        rm -rf own; mkdir own; cp site/world.pem own
        "$KEYTOOL" -importcert -noprompt -file own/world.pem -keystore own/corp.jks -storetype JKS -storepass secret1
        "$KEYTOOL" -J-Dkeystore.pkcs12.{certProtection,mac}Algorithm=NONE -importcert -noprompt -file own/world.pem -keystore own/open.p12 -storepass unused1
        start a -v "$PWD/own:/own:ro" -e '%s'; for host in corp api; do each a $host.good.test %s; done
        """.formatted(variable, clients)));
    }

    @Test
    void anImageWithNoBundleGetsThePublicRootsAndItsCommitKeepsNothing() {
        assertEquals("""
        public roots
        -Xss1m -Djavax.net.ssl.trustStore=/dev/ramet-trust/java.p12
        made later
        JAVA_TOOL_OPTIONS=-Xss1m PIP_CERT=/later
        no files""", run("""
        quietly ramet run -d --name a --secret KEY -e JAVA_TOOL_OPTIONS=-Xss1m -e PIP_CERT=/later oci:probe sleep 9999
        [ $(ramet exec a sh -c 'grep -c BEGIN $SSL_CERT_FILE') -gt 50 ] && echo public roots
        ramet exec a sh -c 'echo $JAVA_TOOL_OPTIONS; echo made later > /later; cat $PIP_CERT'
        ramet commit a committed >&2; ramet run --rm committed env | grep 'CERT\\|CA_BUNDLE\\|CAINFO\\|JAVA' | sort | xargs
        ramet diff a | not grep trust && ramet run --rm committed test ! -e /dev/ramet-trust && echo no files
        """));
    }
}
