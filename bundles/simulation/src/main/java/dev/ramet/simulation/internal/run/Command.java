package dev.ramet.simulation.internal.run;

import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A user's command that has been started. No method blocks. */
public interface Command {
    /** Is told what the command does. */
    interface Listener {
        void printed(Output output);

        void exited(int status);

        void failed(RuntimeException cause);
    }

    /** The clock by which it runs. */
    Clock clock();

    void write(byte[] bytes);

    void closeInput();

    void kill();

    static ProcessSpec process(List<String> arguments, Map<String, String> variables) {
        return ProcessSpec.of(arguments)
                .withEnvironment(new TreeMap<>(variables)
                        .entrySet().stream()
                                .map(entry -> entry.getKey() + "=" + entry.getValue())
                                .toList())
                .withInput(true);
    }

    /** The variable that tells a command on the host where a service's port is published. */
    static String variableFor(String service, PublishedPort port) {
        return "RAMET_" + service.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_") + "_" + port.guestPort()
                + (port.protocol() == Protocol.UDP ? "_UDP" : "");
    }
}
