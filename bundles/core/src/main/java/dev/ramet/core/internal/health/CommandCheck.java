package dev.ramet.core.internal.health;

import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import java.time.Duration;
import java.time.Instant;

/** Healthy when a command in the container exits with status 0. */
final class CommandCheck extends ChannelCheck {
    private final Agent agent;
    private final ProcessSpec command;

    CommandCheck(Agent agent, ProcessSpec command, Duration timeout) {
        super(timeout);
        this.agent = agent;
        this.command = command;
    }

    @Override
    GuestChannel open() {
        return agent.execContained(command);
    }

    @Override
    boolean isEnough(String output) {
        return false;
    }

    @Override
    HealthLog.Probe judge(Instant start, String output, GuestChannel channel) {
        return new HealthLog.Probe(start, Instant.now(), channel.exitStatus(), output);
    }
}
