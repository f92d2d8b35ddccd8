package dev.ramet.support.http;

import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** A request's content. Reading past the limit throws an {@link HttpError}. */
public final class BoundedBody {
    private BoundedBody() {}

    public static InputStream of(InputStream content, long maxBytes) {
        return new ProxyInputStream(content) {
            private long total;

            @Override
            protected void afterRead(int count) {
                total += Math.max(0, count);
                require(total, maxBytes);
            }
        };
    }

    public static void require(long bytes, long maxBytes) {
        if (bytes > maxBytes) {
            throw HttpError.tooLarge("the request is over the limit of " + maxBytes + " bytes");
        }
    }
}
