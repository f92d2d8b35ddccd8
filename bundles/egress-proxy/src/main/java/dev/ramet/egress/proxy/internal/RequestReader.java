package dev.ramet.egress.proxy.internal;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.support.service.PlainHttp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.eclipse.jetty.http.HttpCompliance;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpParser;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.util.HostPort;

/**
 * Follows the requests of one connection, which go to the server byte for byte. So the parser is strict: a request whose end a server
 * could find elsewhere might hide another.
 */
final class RequestReader implements PlainHttp.Reader, HttpParser.RequestHandler {
    static final int MAX_HEAD_BYTES = 32 << 10;

    private final Predicate<String> mayAsk;
    private final HttpParser parser = new HttpParser(this, MAX_HEAD_BYTES, HttpCompliance.STRICT);
    private final List<String> hosts = new ArrayList<>();
    private boolean isInBody;
    private boolean asksForWebSocket;
    private boolean isRefused;
    private int heldBytes;

    RequestReader(Predicate<String> mayAsk) {
        this.mayAsk = mayAsk;
        parser.setHeaderCacheSize(0);
    }

    @Override
    public PlainHttp.Reading next(ByteBuffer bytes) {
        if (asksForWebSocket && heldBytes == 0 && parser.isStart() && beginsAFrame(bytes.get(bytes.position()))) {
            return new PlainHttp.Reading.WebSocket();
        }
        int passing = 0;
        while (!isRefused && (bytes.hasRemaining() || parser.isComplete())) {
            if (parser.isComplete()) {
                parser.reset();
                isInBody = false;
                continue;
            }
            int before = bytes.remaining();
            parser.parseNext(bytes);
            heldBytes += before - bytes.remaining();
            if (isInBody) {
                passing += heldBytes;
                heldBytes = 0;
            }
        }
        return isRefused || heldBytes > MAX_HEAD_BYTES
                ? new PlainHttp.Reading.Refused()
                : new PlainHttp.Reading.Passes(passing);
    }

    /** No request begins so. A server that has declined the upgrade therefore hangs up, and reads no other host's. */
    private static boolean beginsAFrame(byte first) {
        int opcode = first & 0x0f;
        boolean isData = opcode == 1 || opcode == 2;
        return first < 0 ? isData || (opcode >= 8 && opcode <= 10) : isData && first == opcode;
    }

    @Override
    public void startRequest(String method, String target, HttpVersion version) {
        hosts.clear();
        asksForWebSocket = false;
        if (method.equalsIgnoreCase("CONNECT") || version == HttpVersion.HTTP_2) {
            refuseAsNameless();
        } else if (!target.startsWith("/") && !target.equals("*")) {
            hosts.add(requireNonNullElse(HttpURI.from(target).getHost(), ""));
        }
    }

    @Override
    public void parsedHeader(HttpField field) {
        if (field.getHeader() == HttpHeader.HOST) {
            hosts.add(new HostPort(field.getValue()).getHost());
        }
        asksForWebSocket |= field.getHeader() == HttpHeader.UPGRADE && field.contains("websocket");
    }

    @Override
    public boolean headerComplete() {
        if (hosts.isEmpty()) {
            refuseAsNameless();
        }
        isRefused = isRefused
                || !hosts.stream()
                        .map(host -> host.toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""))
                        .allMatch(mayAsk);
        isInBody = true;
        return isRefused;
    }

    @Override
    public boolean content(ByteBuffer body) {
        return false;
    }

    @Override
    public boolean contentComplete() {
        return false;
    }

    @Override
    public boolean messageComplete() {
        return true;
    }

    @Override
    public void earlyEOF() {
        refuseAsNameless();
    }

    @Override
    public void badMessage(HttpException failure) {
        refuseAsNameless();
    }

    private void refuseAsNameless() {
        isRefused = isRefused || !mayAsk.test("");
    }
}
