package dev.ramet.simulation.internal.exact;

import dev.ramet.fuzz.Target;
import java.util.List;

public final class AssertionTargets {
    private AssertionTargets() {}

    public static List<Target> all() {
        return List.of(Target.ofText("assertions", text -> new Assertions(List.of()).take("a", text), """
                {"antithesis_assert": {"hit": true, "must_hit": true, "condition": false, "assert_type": "always", "message": "m",
                 "location": {"file": "f", "begin_line": 1}, "details": {"a": [1]}}}"""));
    }
}
