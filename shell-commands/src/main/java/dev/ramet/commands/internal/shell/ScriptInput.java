package dev.ramet.commands.internal.shell;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.TextFiles;
import java.io.ByteArrayOutputStream;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/** Collects a script from the client's standard input. */
public final class ScriptInput implements Client.Listener {
    private static final int MAX_BYTES = 1 << 20;

    private final ByteArrayOutputStream script = new ByteArrayOutputStream();
    private final CountDownLatch ended = new CountDownLatch(1);

    public static String read(Client client) {
        ScriptInput input = new ScriptInput();
        client.listen(Set.of(Client.Mode.INPUT), input);
        try {
            input.ended.await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        return TextFiles.decode("the script", input.script.toByteArray(), MAX_BYTES);
    }

    @Override
    public void input(long offset, byte[] bytes) {
        if (script.size() > MAX_BYTES) {
            ended.countDown();
        } else {
            script.writeBytes(bytes);
        }
    }

    @Override
    public void inputEnded() {
        ended.countDown();
    }

    @Override
    public void resized(TerminalSize size) {}

    @Override
    public void signalled(int signal) {}
}
