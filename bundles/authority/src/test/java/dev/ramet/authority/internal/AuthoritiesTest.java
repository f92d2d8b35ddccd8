package dev.ramet.authority.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Authorities;
import dev.ramet.api.network.SeededAuthorities;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.Pem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class AuthoritiesTest {
    private static final String LONG_NAME = ("a".repeat(61) + ".").repeat(4) + "test";

    private record TestHome(Path state, Path cache, Path libexec) implements Home {}

    /** Answers one connection. */
    private interface Server {
        void serve(Socket socket) throws IOException;
    }

    @TempDir
    Path folder;

    private Authorities open() {
        return new AuthorityService(new TestHome(folder, folder, folder));
    }

    @ParameterizedTest
    @CsvSource({"api.test, api.test", "*.api.test, eu.api.test", "*.api.test, a.b.api.test", "API.test., Api.Test"})
    void aClientThatTrustsTheAuthorityAcceptsItsServer(String host, String name) throws Exception {
        Authorities authorities = open();
        assertEquals(
                "hello",
                call(authorities.certificate(host), name, "TLSv1.3", with(authorities.serverContext(host, name))));
    }

    @Test
    void aNameMayBeLongerThanASubjectOrAFileName() throws Exception {
        assertEquals(
                "hello",
                call(
                        open().certificate(LONG_NAME),
                        LONG_NAME,
                        "TLSv1.2",
                        with(open().serverContext(LONG_NAME, LONG_NAME))));
    }

    @ParameterizedTest
    @CsvSource({
        "api.test, eu.api.test",
        "api.test, other.test",
        "*.api.test, api.test",
        "*.api.test, evilapi.test",
        "*.api.test, *.api.test",
        "api.test, 192.0.2.1",
        "192.0.2.1, 192.0.2.1",
        "../up, ../up"
    })
    void aNameOutsideTheHostIsRefusedAndLeavesNothing(String host, String name) throws IOException {
        assertThrows(RametException.class, () -> open().serverContext(host, name));
        assertEquals(List.of(), Folders.list(folder));
    }

    /** As with a stolen key. */
    @ParameterizedTest
    @CsvSource({"api.test, other.test", "api.test, eu.api.test", "*.api.test, evilapi.test"})
    void clientsRefuseWhatTheKeySignsForAnotherName(String host, String name) throws Exception {
        Issuer issuer = new Issuer(new SecureRandom());
        Credential authority = issuer.authority(new Scope(host));
        Credential forged = issuer.leaf(authority, name);
        String cause = assertThrows(
                        SSLHandshakeException.class,
                        () -> call(authority.root(), name, "TLSv1.3", with(forged.serverContext())))
                .getMessage();
        assertTrue(cause.contains("name constraints"), cause);
        assertTrue(verifyStrictly(forged).contains("subtree violation"));
    }

    /** Python 3.13 asks OpenSSL for the same checks. */
    @ParameterizedTest
    @ValueSource(strings = {"api.test", "*.api.test"})
    void theChainPassesOpenSslsStrictChecksAtAnyTime(String host) throws Exception {
        Issuer issuer = new Issuer(new SecureRandom());
        Credential leaf = issuer.leaf(issuer.authority(new Scope(host)), host.replace("*", "eu"));
        assertEquals("leaf.pem: OK", verifyStrictly(leaf));
        for (X509CertificateHolder certificate : leaf.chain()) {
            assertTrue(certificate.isValidOn(Date.from(Instant.EPOCH)));
            assertTrue(certificate.isValidOn(Date.from(Instant.parse("9000-01-01T00:00:00Z"))));
        }
        assertTrue(leaf.root().getCriticalExtensionOIDs().contains("2.5.29.30"));
    }

    @Test
    void aHomeHasOneAuthorityForAHostHoweverManyAskAtOnce() throws IOException {
        List<X509Certificate> seen = IntStream.range(0, 8)
                .parallel()
                .mapToObj(_ -> open().certificate("api.test"))
                .distinct()
                .toList();
        assertEquals(List.of(open().certificate("api.test")), seen);
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(onlyFile())));
        assertNotEquals(seen.getFirst(), open().certificate("*.api.test"));
    }

    @Test
    void aDamagedFileIsNamedAndNotReplaced() throws IOException {
        open().certificate("api.test");
        String edited = Files.readString(onlyFile()).replace("api.test", "evil.test");
        Files.writeString(onlyFile(), edited);
        String cause = assertThrows(RametException.class, () -> open().certificate("api.test"))
                .getMessage();
        assertTrue(cause.contains(onlyFile() + " is damaged"), cause);
        assertEquals(edited, Files.readString(onlyFile()));
    }

    @Test
    void theCacheDropsWhatWasUsedLongestAgo() {
        Recent<Integer, Object> recent = new Recent<>(2);
        Object first = recent.get(1, Object::new);
        Object second = recent.get(2, Object::new);
        assertSame(first, recent.get(1, Object::new));
        recent.get(3, Object::new);
        assertSame(first, recent.get(1, Object::new));
        assertNotSame(second, recent.get(2, Object::new));
    }

    /** Simulations' snapshots trust what their seed gave when they were made. */
    @Test
    void whatASeedMeansDoesNotChange() throws Exception {
        assertEquals(
                "sha256:1bb812a8d4b38060324a2c0f683cbf32d43f14770de4c44cfa485294bcc9082c",
                Digests.of(open().seeded("seed").certificate("bank.test").getEncoded()));
        assertNotEquals(
                open().seeded("seed").certificate("bank.test"),
                open().seeded("other").certificate("bank.test"));
        assertEquals(List.of(), Folders.list(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aSeededServerAnswersTheSameBytesWithTheSameBytes(String version) throws Exception {
        ByteArrayOutputStream heard = new ByteArrayOutputStream();
        assertEquals("hello", call(open().seeded("seed").certificate("bank.test"), "bank.test", version, socket -> {
            InputStream in = socket.getInputStream();
            InputStream noted = new InputStream() {
                @Override
                public int read() throws IOException {
                    int value = in.read();
                    heard.write(value);
                    return value;
                }

                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    int count = in.read(into, offset, length);
                    heard.write(into, offset, Math.max(0, count));
                    return count;
                }
            };
            greet(noted, socket.getOutputStream(), 7);
        }));
        // The client's last message proves that it saw these very bytes, so a replay fails if any of them differs.
        List<byte[]> replies = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            ByteArrayOutputStream said = new ByteArrayOutputStream();
            greet(new ByteArrayInputStream(heard.toByteArray()), said, 7);
            replies.add(said.toByteArray());
        }
        assertArrayEquals(replies.getFirst(), replies.getLast());
        ByteArrayOutputStream other = new ByteArrayOutputStream();
        assertThrows(IOException.class, () -> greet(new ByteArrayInputStream(heard.toByteArray()), other, 8));
        assertFalse(Arrays.equals(replies.getFirst(), other.toByteArray()));
    }

    private void greet(InputStream in, OutputStream out, long number) throws IOException {
        SeededAuthorities.Streams inner = open().seeded("seed").accept(in, out, number, asked -> asked);
        try (OutputStream reply = inner.out()) {
            reply.write("hello".getBytes(US_ASCII));
        }
    }

    private Path onlyFile() throws IOException {
        List<Path> files = Folders.list(folder.resolve("authorities")).stream()
                .filter(file -> !file.endsWith(".lock"))
                .toList();
        assertEquals(1, files.size(), files::toString);
        return files.getFirst();
    }

    private String verifyStrictly(Credential leaf) throws Exception {
        List<String> names = List.of("leaf.pem", "issuer.pem", "root.pem");
        for (int index = 0; index < names.size(); index++) {
            Files.writeString(
                    folder.resolve(names.get(index)),
                    Pem.of(new JcaX509CertificateConverter()
                            .getCertificate(leaf.chain().get(index))));
        }
        Process openssl = new ProcessBuilder(
                        "openssl verify -x509_strict -purpose sslserver -auth_level 2 -trusted root.pem -untrusted issuer.pem leaf.pem"
                                .split(" "))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        return new String(openssl.getInputStream().readAllBytes(), US_ASCII).strip();
    }

    private static Server with(SSLContext context) {
        return socket -> {
            try (Socket inner = context.getSocketFactory().createSocket(socket, null, true)) {
                inner.getOutputStream().write("hello".getBytes(US_ASCII));
            }
        };
    }

    /** Returns what the server says to the JDK's client, which trusts that one authority. */
    private static String call(X509Certificate authority, String name, String version, Server server) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("authority", authority);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket plain = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket accepted = listener.accept();
                SSLSocket client = (SSLSocket) context.getSocketFactory().createSocket(plain, name, 443, true)) {
            FutureTask<Void> served = new FutureTask<>(() -> {
                server.serve(accepted);
                return null;
            });
            Thread.ofVirtual().start(served);
            SSLParameters parameters = client.getSSLParameters();
            parameters.setProtocols(new String[] {version});
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            client.setSSLParameters(parameters);
            return new String(client.getInputStream().readNBytes(5), US_ASCII);
        }
    }
}
