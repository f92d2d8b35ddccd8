package dev.ramet.itests.guest;

import static dev.ramet.api.RametException.Kind.INVALID;
import static dev.ramet.api.RametException.Kind.UNAVAILABLE;
import static dev.ramet.itests.guest.Scenarios.eventually;
import static dev.ramet.itests.guest.Scenarios.fails;
import static dev.ramet.itests.guest.Scenarios.refused;
import static dev.ramet.itests.guest.Scenarios.same;
import static dev.ramet.itests.guest.Scenarios.script;
import static dev.ramet.itests.guest.Scenarios.sh;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.PortConnection;
import dev.ramet.api.vm.Vm;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;

/** For a VM of the image {@code toolbox}. */
public final class PortScenarios {
    private PortScenarios() {}

    public static void everyday(Vm vm) throws Exception {
        refused(UNAVAILABLE, () -> vm.dial(8000));
        refused(INVALID, () -> vm.dial(65536));
        sh(vm, "mkdir /www; echo served > /www/page");
        int port = 8000;
        for (String address :
                List.of("127.0.0.1", "[::1]", "$(grep $(hostname) /etc/hosts | head -1 | cut -f1)", "0.0.0.0")) {
            sh(vm, "httpd -h /www -p " + address + ":" + ++port);
            try (PortConnection connection = vm.dial(port)) {
                connection.output().write("GET /page HTTP/1.0\r\n\r\n".getBytes(UTF_8));
                same(true, new String(connection.input().readAllBytes(), UTF_8).endsWith("\r\n\r\nserved\n"));
                fails(IOException.class, () -> connection.output().write(0));
            }
        }

        vm.execDetached(script("nc -ll -p 7007 -e cat"), Vm.Place.CONTAINER);
        eventually(() -> sh(vm, "cat /proc/net/tcp /proc/net/tcp6").contains(":1B5F "));
        byte[] bytes = new byte[1 << 20];
        new Random(1).nextBytes(bytes);
        try (PortConnection echo = vm.dial(7007)) {
            FutureTask<byte[]> back = reading(echo);
            try (OutputStream out = echo.output()) {
                out.write(bytes);
            }
            same(true, Arrays.equals(bytes, back.get()));
        }
        FutureTask<byte[]> blocked;
        try (PortConnection silent = vm.dial(7007)) {
            blocked = reading(silent);
        }
        same(true, fails(Exception.class, blocked::get).getCause() instanceof IOException);
    }

    private static FutureTask<byte[]> reading(PortConnection connection) {
        FutureTask<byte[]> task = new FutureTask<>(connection.input()::readAllBytes);
        Thread.ofVirtual().start(task);
        return task;
    }
}
