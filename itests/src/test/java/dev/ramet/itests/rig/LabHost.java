package dev.ramet.itests.rig;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs the scripts in {@code itests/lab}, which bring a host where KVM works. */
public final class LabHost {
    private LabHost() {}

    public static Result run(String... arguments) {
        return check("run", arguments);
    }

    /** Runs the suite where KVM works, and prints its report. */
    public static void passes(String suite) {
        System.out.println(run("--suite", suite).text());
    }

    public static Result check(String script, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Checkout.ROOT.resolve("itests/lab").resolve(script).toString()));
        command.addAll(List.of(arguments));
        return Result.of(new ProcessBuilder(command), Duration.ofMinutes(65));
    }
}
