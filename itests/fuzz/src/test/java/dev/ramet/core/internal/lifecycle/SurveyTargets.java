package dev.ramet.core.internal.lifecycle;

import dev.ramet.fuzz.Target;
import dev.ramet.support.ProcessTable;
import java.util.List;

public final class SurveyTargets {
    private SurveyTargets() {}

    public static List<Target> all() {
        return List.of(
                Target.ofText(
                        "process-lists",
                        text -> ProcessTable.of(
                                GuestSurvey.processes(List.of(text.split("\0", -1))), "comm,pcpu,etime,time,rss,tty"),
                        String.join(
                                "\0",
                                "9.5",
                                "root",
                                "1 (a) S 0 1 1 34816 1 0 0 0 0 0 7 8 0 0 20 0 1 0 5 9 3 0",
                                "/bin/a b")),
                Target.ofText(
                        "guest-counters",
                        GuestMeter::parse,
                        "MemTotal:  9 kB\n eth0:" + " 1".repeat(16)
                                + "\n 254 0 vda 1 2 3 4 5 6 7 8\n12\nusage_usec 9\n"));
    }
}
