package dev.ramet.api.vm;

import dev.ramet.api.RametException;

/** Output that a reader asked for has left the log, which keeps only the newest. */
public final class LogGap extends RametException {
    public LogGap(long bytes) {
        super(bytes + " bytes of the output are missing, since the log keeps only the newest;"
                + " log_mib under [vm] in config.toml makes it larger");
    }
}
