package dev.ramet.api;

import org.osgi.annotation.versioning.ConsumerType;

/** Where long work tells the user how it is going. */
@ConsumerType
public interface Progress {
    Progress SILENT = new Progress() {
        @Override
        public void notice(String line) {}

        @Override
        public void advance(String task, long doneBytes, long totalBytes) {}
    };

    /** One line, shown once. */
    void notice(String line);

    /** May be called often. A task ends when {@code doneBytes} reaches {@code totalBytes}. */
    void advance(String task, long doneBytes, long totalBytes);
}
