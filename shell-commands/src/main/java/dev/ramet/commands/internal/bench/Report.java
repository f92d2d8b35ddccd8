package dev.ramet.commands.internal.bench;

import dev.ramet.commands.internal.Listing;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One measured figure beside its baseline. A figure that could not be measured has a note instead. */
public record Report(
        String subject,
        @Nullable Double value,
        @Nullable Double baseline,
        String unit,
        String against,
        @Nullable Double ratio,
        String target,
        @Nullable Boolean met,
        String note,
        String engine) {
    static Report atMost(String subject, double millis, String against, double baseline, double limit) {
        return ratio(subject, millis, "ms", against, baseline)
                .within("at most " + limit + " x", millis / baseline <= limit);
    }

    /** With no target yet. */
    static Report ratio(String subject, double value, String unit, String against, double baseline) {
        return new Report(subject, value, baseline, unit, against, value / baseline, "", null, "", "");
    }

    Report within(String wanted, boolean reached) {
        return new Report(subject, value, baseline, unit, against, ratio, wanted, reached, note, engine);
    }

    static Report faster(String subject, double millis, String against, double baseline, double factor) {
        return new Report(
                subject,
                millis,
                baseline,
                "ms",
                against,
                baseline / millis,
                "at least " + factor + " x faster",
                baseline / millis >= factor,
                "",
                "");
    }

    static Report memory(String subject, double mebibytes, double limit) {
        return new Report(
                subject, mebibytes, null, "MiB", "", null, "at most " + limit + " MiB", mebibytes <= limit, "", "");
    }

    static Report skipped(String subject, String why) {
        return new Report(subject, null, null, "", "", null, "", null, why, "");
    }

    Report on(String measuredOn) {
        return new Report(subject, value, baseline, unit, against, ratio, target, met, note, measuredOn);
    }

    static List<Listing.Column<Report>> columns() {
        return List.of(
                new Listing.Column<>("MEASURE", Report::subject),
                new Listing.Column<>("ON", Report::engine),
                new Listing.Column<>("RAMET", row -> amount(row.value, row.unit)),
                new Listing.Column<>(
                        "BASELINE",
                        row -> row.baseline == null ? "-" : amount(row.baseline, row.unit) + " (" + row.against + ")"),
                new Listing.Column<>(
                        "RATIO", row -> row.ratio == null ? "-" : String.format(Locale.ROOT, "%.2f", row.ratio)),
                new Listing.Column<>("TARGET", Report::target),
                new Listing.Column<>(
                        "RESULT",
                        row -> row.value == null
                                ? "skipped: " + row.note
                                : row.met == null ? "" : row.met ? "met" : "MISSED"));
    }

    private static String amount(@Nullable Double value, String unit) {
        return value == null ? "-" : String.format(Locale.ROOT, "%.1f %s", value, unit);
    }
}
