package dev.ramet.commands.internal.platform;

import dev.ramet.api.host.Finding;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Say what this host can do, and how to fix what it cannot.", footer = "  ramet doctor")
public final class Doctor implements Verb {
    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Finding> call(Invocation invocation) {
        List<Finding> findings = invocation.services().host().examine(invocation.progress());
        if (findings.stream().anyMatch(finding -> finding.verdict() == Finding.Verdict.BROKEN)) {
            invocation.exitWith(Invocation.FAILED);
        }
        return json.apply(Listing.lines(findings, Doctor::describe));
    }

    static String describe(Finding finding) {
        String text =
                finding.subject() + ": " + finding.detail() + (finding.fix() == null ? "" : "\nFix: " + finding.fix());
        return "%-9s%s"
                .formatted(Rendering.word(finding.verdict()), text.indent(9).strip());
    }
}
