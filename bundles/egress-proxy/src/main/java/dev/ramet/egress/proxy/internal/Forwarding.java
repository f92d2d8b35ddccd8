package dev.ramet.egress.proxy.internal;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLHandshakeException;
import org.eclipse.jetty.client.ContentSourceRequestContent;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** One request on its way to the server, and the reply on its way back. Both are streamed. */
final class Forwarding {
    final Request request;
    final Response response;
    final Callback done;
    final Substitution secrets;
    private final AtomicBoolean isAnswered = new AtomicBoolean();

    Forwarding(Request request, Response response, Callback done, Substitution secrets) {
        this.request = request;
        this.response = response;
        this.done = done;
        this.secrets = secrets;
    }

    void send(GuestEnd guest, HttpFields headers) {
        org.eclipse.jetty.client.Request onward = guest.newRequest()
                .method(request.getMethod())
                .path(asReference(request.getHttpURI().getPathQuery()))
                .headers(fields -> fields.add(headers))
                .onResponseContentSource(this::answer);
        if (hasBody()) {
            onward.body(new ContentSourceRequestContent(request, null));
        }
        request.addFailureListener(failure -> {
            var _ = onward.abort(failure);
        });
        onward.send(result -> {
            if (result.isFailed()) {
                fail(result.getFailure());
            }
        });
    }

    /** What the server could not be asked is explained. If it hung up, so does the proxy, since clients try again after that. */
    void fail(Throwable failure) {
        if (isAnswered.getAndSet(true)) {
            return;
        }
        if (failure instanceof SSLHandshakeException || failure instanceof ConnectException) {
            explain(HttpStatus.BAD_GATEWAY_502, "cannot reach the server securely: " + failure.getMessage());
        } else {
            done.failed(new Request.Handler.AbortException());
        }
    }

    /** Answers in the server's place. */
    void explain(int status, String why) {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain");
        Content.Sink.write(response, true, secrets.mask.apply("ramet: " + why + "\n"), done);
    }

    /** Jetty reads a path as a URI if it can, and would so drop what follows two slashes at its start, as a host. */
    private static String asReference(String path) {
        try {
            return new URI("//host" + path).toString();
        } catch (URISyntaxException e) {
            return path;
        }
    }

    /** In HTTP/2 a body needs no header that announces it. */
    private boolean hasBody() {
        return request.getLength() > 0
                || request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING)
                || (request.getLength() < 0
                        && request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_2
                        && !Set.of("GET", "HEAD").contains(request.getMethod()));
    }

    private void answer(org.eclipse.jetty.client.Response reply, Content.Source body) {
        if (isAnswered.getAndSet(true)) {
            return;
        }
        HttpFields headers = reply.getHeaders();
        String encoding = String.join(", ", headers.getValuesList(HttpHeader.CONTENT_ENCODING));
        if (!encoding.matches("(?i)|identity") && !request.getMethod().equals("HEAD")) {
            body.fail(new IOException("unreadable encoding"));
            explain(
                    HttpStatus.BAD_GATEWAY_502,
                    "the reply is encoded as " + encoding + ", and so cannot be searched for secrets");
            return;
        }
        response.setStatus(reply.getStatus());
        response.getHeaders().add(secrets.forGuest(headers));
        boolean hasLength = headers.contains(HttpHeader.CONTENT_LENGTH);
        if (!hasLength || request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_2) {
            response.setTrailersSupplier(
                    () -> reply.getTrailers() == null ? null : secrets.forGuest(reply.getTrailers()));
        }
        Runnable copy = () -> Content.copy(
                body,
                (isLast, part, written) -> response.write(isLast, secrets.mask.next(part, isLast, hasLength), written),
                Callback.from(done::succeeded, this::breakOff));
        // A stream's headers must not wait for its first event. gRPC wants a reply that is all headers in one frame.
        if (hasLength || headers.contains("grpc-status")) {
            copy.run();
        } else {
            response.write(false, null, Callback.from(copy, failure -> {
                body.fail(failure);
                breakOff(failure);
            }));
        }
    }

    /** The failure's text stays here, since it may quote the server. */
    private void breakOff(Throwable failure) {
        done.failed(new Request.Handler.AbortException());
    }
}
