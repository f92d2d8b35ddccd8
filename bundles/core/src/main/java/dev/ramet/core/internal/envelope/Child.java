package dev.ramet.core.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.linux.MemoryFile;
import dev.ramet.linux.Pipes;
import dev.ramet.support.HostTool;
import dev.ramet.support.RawText;
import dev.ramet.support.Undo;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** A run of age or ssh-keygen. It has no deadline, since it may wait for a touch of a hardware key; a caller that leaves ends it. */
record Child(Process process, Path errors) {
    static final Redirect NO_INPUT = Redirect.from(new File("/dev/null"));

    private static final int MAX_COMPLAINT_CHARACTERS = 500;

    /** It has the caller's variables, by which it finds an SSH agent or age's plug-ins. */
    static Child start(HostTool tool, List<String> arguments, Redirect input, Path output, Caller caller, Undo cleanUp)
            throws IOException {
        Path errors = newFile(new byte[0], cleanUp);
        ProcessBuilder command = tool.command(arguments.toArray(String[]::new))
                .redirectInput(input)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile());
        command.environment().clear();
        command.environment().putAll(caller.environment());
        // Otherwise ssh-keygen would take the start of its input for a passphrase.
        command.environment().put("SSH_ASKPASS_REQUIRE", "force");
        command.environment().put("SSH_ASKPASS", "/bin/false");
        Process process = command.start();
        cleanUp.add(() -> {
            // Looking for descendants reads the entry of every process on the host.
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
            }
            process.destroyForcibly().waitFor();
        });
        return new Child(process, errors);
    }

    /** A file in memory that a child can open. */
    static Path newFile(byte[] content, Undo cleanUp) throws IOException {
        MemoryFile file = new MemoryFile(content);
        cleanUp.add(file);
        return file.path();
    }

    /** Closing the stream waits for the child. If that has failed, the stream throws its complaint rather than "broken pipe". */
    OutputStream input(Failure failure) {
        Pipes.enlargeInputOf(process);
        OutputStream pipe = process.getOutputStream();
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                try {
                    pipe.write(bytes, offset, length);
                } catch (IOException e) {
                    requireSuccess(failure);
                    throw e;
                }
            }

            @Override
            public void close() throws IOException {
                try {
                    pipe.close();
                } catch (IOException e) {
                    requireSuccess(failure);
                    throw e;
                }
                requireSuccess(failure);
            }
        };
    }

    boolean succeeds() {
        try {
            return process.waitFor() == 0;
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    void requireSuccess(Failure failure) throws IOException {
        if (!succeeds()) {
            throw new IOException(failure.explain(complaint()));
        }
    }

    /** It may quote a file that a stranger made. */
    String complaint() throws IOException {
        String said = new String(Files.readAllBytes(errors), UTF_8)
                .lines()
                .filter(line -> !line.contains("filippo.io/age/report") && !line.startsWith("Signing data"))
                .map(line -> line.replaceFirst("^age: (error: )?", "").strip())
                .collect(Collectors.joining("; "));
        return said.isEmpty()
                ? "it ended with status " + process.exitValue()
                : RawText.tame(said.substring(0, Math.min(said.length(), MAX_COMPLAINT_CHARACTERS)));
    }

    /** Puts a child's complaint in the user's terms. */
    interface Failure {
        String explain(String complaint);
    }
}
