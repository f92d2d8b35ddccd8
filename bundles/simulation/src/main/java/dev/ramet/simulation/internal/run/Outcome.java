package dev.ramet.simulation.internal.run;

import dev.ramet.api.service.SeedResult;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.simulation.internal.report.LedgerEntry;
import dev.ramet.simulation.internal.report.LogEntry;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import java.util.List;

/** What a run came to, before it is stored. */
public record Outcome(RunManifest manifest, List<HistoryEntry> history, List<LedgerEntry> ledger, List<LogEntry> logs) {
    public Outcome withError(String why) {
        return new Outcome(manifest.withError(why), history, ledger, logs);
    }

    /** The manifest is written last, so a folder that has one is whole. */
    public SeedResult store(RunFolder folder) {
        folder.write(RunFolder.HISTORY, Journal.joined(history));
        folder.writeJepsenHistory();
        folder.write(RunFolder.LEDGER, Journal.joined(ledger));
        folder.write(RunFolder.LOGS, Journal.joined(logs));
        return folder.finish(manifest).result(folder.manifest());
    }
}
