package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.sim.Check;
import dev.ramet.api.sim.Driver;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.simulation.internal.file.Scenario;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** The fault families, drivers and checks that were registered when a command began. */
public record Plugins(List<FaultFamily> families, List<Driver> drivers, List<Check> checks) {
    /** Refuses a scenario that names a Java driver or check that no bundle has, before anything is booted. */
    public void requireAllOf(Scenario scenario) {
        for (Scenario.Workload driver : scenario.drivers()) {
            if (driver.step().code() instanceof Scenario.Code.Java(String name)) {
                driver(name);
            }
        }
        for (Scenario.Step check : scenario.allChecks().toList()) {
            if (check.code() instanceof Scenario.Code.Java(String name)) {
                check(name);
            }
        }
    }

    /** The first by name of the scenario's families that has this need. */
    public Optional<String> firstThat(Predicate<FaultFamily> needs, Scenario scenario) {
        return families.stream()
                .filter(family -> needs.test(family) && scenario.hasFamily(family.name()))
                .map(family -> "the fault " + family.name())
                .sorted()
                .findFirst();
    }

    FaultFamily family(String name) {
        return find(families, FaultFamily::name, name, "fault family");
    }

    Driver driver(String name) {
        return find(drivers, Driver::name, name, "driver");
    }

    Check check(String name) {
        return find(checks, Check::name, name, "check");
    }

    private static <T> T find(List<T> all, Function<T, String> nameOf, String name, String kind) {
        return all.stream()
                .filter(one -> nameOf.apply(one).equals(name))
                .findFirst()
                .orElseThrow(() -> RametException.unavailable(
                        "no running bundle has the %s \"%s\"; drop one into the home's plugins folder"
                                .formatted(kind, name)));
    }
}
