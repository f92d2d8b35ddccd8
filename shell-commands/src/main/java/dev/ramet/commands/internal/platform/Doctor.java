package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Say what this host can do, and how to fix what it cannot.",
        footer = {"  ramet doctor", "  ramet doctor --fix"})
public final class Doctor implements Verb {
    @Option(
            names = "--fix",
            description =
                    "First install missing packages, an AppArmor profile and access to /dev/kvm, with sudo, after asking.")
    private boolean fix;

    @Option(
            names = {"-y", "--yes"},
            description = "With --fix, do not ask.")
    private boolean yes;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Finding> call(Invocation invocation) {
        // The client carries the option out itself, and then asks for a plain examination.
        if (fix || yes) {
            throw RametException.invalid(
                    "run \"ramet doctor --fix\" from the command line, where sudo can ask for a password");
        }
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
