package dev.ramet.e2b.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.api.vm.Vm;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;

/**
 * A user of a sandbox.
 *
 * @param user {@code USER[:GROUP]}
 * @param directory where commands and relative paths start: the template's working directory if it has one, and else the home
 */
public record Account(String user, String home, String directory) {
    /** The user of E2B's own templates, whom older clients name in every request. */
    public static final String CUSTOMARY = "user";

    private static final String ROOT = "root";
    private static final String PASSWD = "/etc/passwd";
    private static final int MAX_PASSWD_BYTES = 1 << 20;
    private static final int MAX_LINE_LENGTH = 4096;

    /** The template's user if it names one; else {@code user} if there is one; else root. */
    static Account usual(Vm vm) {
        String named = vm.spec().workload().process().user();
        return named.isEmpty()
                ? find(vm, CUSTOMARY).or(() -> find(vm, ROOT)).orElseGet(() -> of(vm, "0", "/"))
                : find(vm, named).orElseGet(() -> of(vm, named, "/"));
    }

    /** By name or number, as the sandbox has it now. */
    public static Optional<Account> find(Vm vm, String user) {
        String wanted = user.split(":", -1)[0];
        return passwd(vm)
                .lines()
                .filter(line -> line.length() <= MAX_LINE_LENGTH)
                .map(line -> line.split(":", -1))
                .filter(fields -> fields.length == 7 && (fields[0].equals(wanted) || fields[2].equals(wanted)))
                .findFirst()
                .map(fields -> of(vm, user, fields[5]));
    }

    /** As an absolute path, with {@code ~} for the home. */
    public String resolve(String path) {
        if (path.equals("~") || path.startsWith("~/")) {
            return home + path.substring(1);
        }
        return path.startsWith("/") ? path : path.isEmpty() ? directory : directory.replaceFirst("/$", "") + "/" + path;
    }

    private static Account of(Vm vm, String user, String home) {
        String working = vm.spec().workload().process().workingDirectory();
        return new Account(user, home, working.equals("/") && isDirectory(vm, home) ? home : working);
    }

    private static boolean isDirectory(Vm vm, String path) {
        try {
            return path.startsWith("/") && vm.files("0").stat(path + "/").type() == FileEntry.Type.DIRECTORY;
        } catch (RametException e) {
            if (e.kind() == RametException.Kind.NOT_FOUND || e.kind() == RametException.Kind.INVALID) {
                return false;
            }
            throw e;
        }
    }

    private static String passwd(Vm vm) {
        ByteArrayOutputStream content = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (size() + length > MAX_PASSWD_BYTES) {
                    throw RametException.exhausted("the sandbox's " + PASSWD + " is over the limit of 1 MiB");
                }
                super.write(bytes, offset, length);
            }
        };
        try {
            vm.files("0").read(PASSWD, content);
        } catch (IOException e) {
            throw RametException.cannot("read the sandbox's " + PASSWD, e);
        } catch (RametException e) {
            if (e.kind() != RametException.Kind.NOT_FOUND) {
                throw e;
            }
        }
        return content.toString(UTF_8);
    }
}
