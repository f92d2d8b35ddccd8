package dev.ramet.egress.proxy.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.support.PublicRoots;
import dev.ramet.support.TextFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.ProxyAuthenticationProtocolHandler;
import org.eclipse.jetty.client.RedirectProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.client.transport.HttpClientConnectionFactory;
import org.eclipse.jetty.client.transport.HttpClientTransportDynamic;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http2.client.HTTP2Client;
import org.eclipse.jetty.http2.client.transport.ClientConnectionFactoryOverHTTP2;
import org.eclipse.jetty.io.ClientConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.Invocable.InvocationType;

/** The client that speaks to the real servers. It checks their certificates, and adds or follows nothing by itself. */
final class Servers extends HttpClient {
    private static final int MAX_FILE_BYTES = 4 << 20;

    private Servers(ClientConnector connector) {
        super(new HttpClientTransportDynamic(
                connector,
                // The first is for servers that negotiate nothing.
                HttpClientConnectionFactory.HTTP11,
                new ClientConnectionFactoryOverHTTP2.HTTP2(new HTTP2Client(connector))));
        // No listener blocks, so the thread that reads a reply passes it on.
        getHttpClientTransport().setInvocationType(InvocationType.NON_BLOCKING);
        setFollowRedirects(false);
        setHttpCookieStore(new HttpCookieStore.Empty());
        setUserAgentField(null);
        setDefaultRequestContentType(null);
        setMaxRequestHeadersSize(2 * Substitution.MAX_HEADERS_BYTES);
        setMaxResponseHeadersSize(Substitution.MAX_HEADERS_BYTES);
    }

    /** It trusts the JDK's authorities, and those of these PEM files. */
    static Servers trusting(List<Path> files) throws IOException, GeneralSecurityException {
        List<Certificate> all = new ArrayList<>(PublicRoots.certificates());
        for (Path file : files) {
            all.addAll(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(
                            TextFiles.read(file, MAX_FILE_BYTES).getBytes(UTF_8))));
        }
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate certificate : all) {
            store.setCertificateEntry("" + store.size(), certificate);
        }
        SslContextFactory.Client tls = new SslContextFactory.Client();
        tls.setTrustStore(store);
        ClientConnector connector = new ClientConnector();
        connector.setSslContextFactory(tls);
        connector.setSelectors(ProxyService.SELECTORS);
        return new Servers(connector);
    }

    @Override
    public Request newRequest(URI uri) {
        Request request = super.newRequest(uri);
        return GuestEnd.CURRENT.isBound() ? GuestEnd.CURRENT.get().direct(request) : request;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        // Challenges and redirects are the guest's to deal with.
        getProtocolHandlers().remove(RedirectProtocolHandler.NAME);
        getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
        getProtocolHandlers().remove(ProxyAuthenticationProtocolHandler.NAME);
    }
}
