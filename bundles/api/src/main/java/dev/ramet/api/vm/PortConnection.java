package dev.ramet.api.vm;

import java.io.InputStream;
import java.io.OutputStream;
import org.osgi.annotation.versioning.ProviderType;

/** A TCP connection to a server in a container. One thread may read while another writes. */
@ProviderType
public interface PortConnection extends AutoCloseable {
    /** What the server sends. */
    InputStream input();

    /** Not buffered. Closing it ends only this direction. Once the server has ended its own, writes fail. */
    OutputStream output();

    /** Any thread may call it, and a blocked read or write then ends. */
    @Override
    void close();
}
