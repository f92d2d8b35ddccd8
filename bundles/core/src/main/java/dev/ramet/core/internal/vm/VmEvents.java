package dev.ramet.core.internal.vm;

import dev.ramet.api.vm.Event;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.events.EventLog;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Turns the changes of a VM's state into events. */
record VmEvents(EventLog log) {
    void add(Event.Kind kind, VmRecord vm, String detail) {
        log.add(kind, vm.name(), vm.id(), detail, Event.Subject.of(vm.info()));
    }

    void changed(VmState before, VmRecord vm) {
        VmState now = vm.state();
        VmInfo.Health health = now.health();
        if (now.status() == before.status()) {
            if (health != null && health != before.health() && now.status() == VmInfo.Status.RUNNING) {
                add(Event.Kind.HEALTH, vm, health.name().toLowerCase(Locale.ROOT));
            }
            return;
        }
        switch (now.status()) {
            case RUNNING ->
                add(before.status() == VmInfo.Status.PAUSED ? Event.Kind.UNPAUSE : Event.Kind.START, vm, "");
            case PAUSED -> add(Event.Kind.PAUSE, vm, "");
            case EXITED -> add(Event.Kind.EXIT, vm, describe(now.outcome()));
            case CREATED, STARTING -> {}
        }
    }

    private static String describe(VmState.@Nullable Outcome outcome) {
        if (outcome == null) {
            return "";
        }
        return outcome.exitCode() != null
                ? "status " + outcome.exitCode()
                : String.valueOf(outcome.error()).lines().findFirst().orElse("");
    }
}
