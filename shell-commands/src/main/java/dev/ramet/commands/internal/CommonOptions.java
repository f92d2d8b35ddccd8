package dev.ramet.commands.internal;

import picocli.CommandLine.Option;

/** What every command takes. */
final class CommonOptions {
    enum LogLevel {
        TRACE,
        DEBUG,
        INFO,
        WARN,
        ERROR
    }

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    @Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            description = "warn or error hides progress; debug adds the causes of errors.")
    LogLevel level = LogLevel.INFO;

    boolean showsProgress() {
        return level != LogLevel.WARN && level != LogLevel.ERROR;
    }

    boolean showsCauses() {
        return level == LogLevel.TRACE || level == LogLevel.DEBUG;
    }
}
