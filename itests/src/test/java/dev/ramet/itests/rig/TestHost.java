package dev.ramet.itests.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A home of its own, in network and mount namespaces of its own, so that no packet of a guest can leave the test. Scripts
 * run there in bash, with {@code ramet} on the path. After each test it checks that nothing but cached boots was left behind.
 */
public final class TestHost implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    /** Stands in for the outside world, and for its name server. */
    public static final String OUTSIDE = "198.51.100.1";

    /** Names a guest profile to take the place of the default one. */
    public static final String PROFILE_VARIABLE = "RAMET_TEST_PROFILE";

    /** Set to {@code gvisor}, it gives every test that engine, to see what it lacks. */
    private static final String ENGINE_VARIABLE = "RAMET_TEST_ENGINE";

    private static final int ORDINARY_USER = 65534;
    private static final String SMALL_GUESTS = " -Dramet.default.cpus=1 -Dramet.default.mib=512";
    private static final String NAMESPACE_SETUP = """
            ip link set lo up
            ip address add %1$s/32 dev lo
            echo nameserver %1$s > resolv.conf
            mount --bind resolv.conf /etc/resolv.conf
            if [ -n "$OPEN_TUN" ]; then
              mount -t tmpfs tmpfs /dev/net
              mknod -m 666 /dev/net/tun c 10 200
                # The user's own node, which a test may open to itself.
                if [ -c /dev/userfaultfd ]; then
                    mknod -m 0 /dev/net/faults c 10 $((0x$(stat -c %%T /dev/userfaultfd))); chown 65534 /dev/net/faults
                    mount --bind /dev/net/faults /dev/userfaultfd
                fi
            fi
            echo ready
            exec cat
            """.formatted(OUTSIDE);
    /**
     * What every script can call. {@code fails CAUSE COMMAND...} expects Ramet's refusal, and {@code violated COMMAND...} lets a
     * simulation end with the status of a violation. {@code start_registry [USER PASSWORD]} serves 127.0.0.1:15000 until the script
     * ends. Check a pipe with {@code quietly grep}: {@code grep -q} leaves early, and its writer may then die of SIGPIPE.
     */
    static final String FUNCTIONS = """
            eventually() { local end=$((SECONDS + 90 * RAMET_TIMEOUT_SCALE)); while ((SECONDS < end)); do "$@" >/dev/null 2>&1 && return; sleep 0.1; done; echo "never true: $*" >&2; return 1; }
            quietly() { "$@" > /dev/null; }
            fails() { local cause=$1 status=0; shift; "$@" &> said || status=$?; [ $status = 125 ] && grep -q -- "$cause" said && ! grep 'internal error' said || { echo "$*" | cat - said >&2; return 1; }; }
            daemon_pid() { ramet daemon status --json | sed -n 's/.*"pid": \\([0-9]*\\).*/\\1/p'; }
            docker_socket() { ramet daemon start; ramet daemon status --json | sed -n 's/.*"docker_socket": "\\(.*\\)".*/\\1/p'; }
            field() { ramet inspect "$1" | sed -n "s/^  \\"$2\\": \\"\\?\\([^\\",]*\\).*/\\1/p"; }
            is() { [ "$(field "$1" "$2")" = "$3" ]; }
            runs() { ramet exec "$1" ps -o args > processes && grep -cx -- "$2" processes; }
            ended() { ramet exec "$1" ps -o args > processes && not grep -x -- "$2" processes; }
            logged() { ramet logs "$1" 2>&1 | grep -c -- "$2"; }
            sql() { local at; at=$(ramet port "$1" 5432); psql -XAtq -h "${at%:*}" -p "${at#*:}" -U postgres -c "$2"; }
            violated() { ( "$@" ) || [ $? = 1 ]; }
            digests() { sed -n 's/^  "digest" : "\\(.*\\)".*/\\1/p' "$@"; }
            start_registry() {
              printf '%s\\n' 'version: 0.1' "storage: {filesystem: {rootdirectory: $PWD/registry}}" 'http: {addr: "127.0.0.1:15000"}' > registry.yml
              if (($#)); then htpasswd -Bbn "$@" > users; echo "auth: {htpasswd: {realm: test, path: $PWD/users}}" >> registry.yml; fi
              docker-registry serve registry.yml > registry.log 2> /dev/null & trap "kill $!" EXIT; eventually curl 127.0.0.1:15000
            }
            """;

    private final boolean dropRoot;
    private final Map<String, String> environment = new HashMap<>();
    private String kept = "cache-";
    private boolean smallGuests = !Checkout.isFull();
    private boolean hasGvisor = "gvisor".equals(System.getenv(ENGINE_VARIABLE));
    private Path folder;
    private Path home;
    private Process holder;

    private TestHost(boolean dropRoot) {
        this.dropRoot = dropRoot;
    }

    public static TestHost asThisUser() {
        return new TestHost(false);
    }

    /** For tests that share a group's snapshot, which must be the only thing that they leave. */
    public static TestHost keepingSnapshots() {
        TestHost host = asThisUser();
        host.kept = "sim-";
        return host;
    }

    /** When the tests run as root, everything here runs as nobody, with an empty cache. */
    public static TestHost asOrdinaryUser() {
        return new TestHost(Checkout.isRoot());
    }

    /** Otherwise a VM that names no size is small unless the slow tests run, to keep the suite short. */
    public TestHost withUsersDefaultSize() {
        smallGuests = false;
        return this;
    }

    /** Puts gVisor's sentry in a cache of this host's own, as {@code ramet setup} would. Other hosts have none, and so emulate. */
    public TestHost withGvisor() {
        hasGvisor = !Checkout.isLab() && Checkout.program("go").isPresent();
        return this;
    }

    /** For tests that are not about a VMM: they run on gVisor, which is quicker, and among the slow tests on QEMU. */
    public TestHost onQuickestEngine() {
        return Checkout.isFull() ? this : withGvisor();
    }

    public void assumeGvisor() {
        assumeTrue(hasGvisor, "Go, which builds gVisor, is not on the path");
    }

    /** Makes this the engine of every VM until the test ends. */
    public void use(String engine) {
        if (engine.equals("gvisor")) {
            assumeGvisor();
        }
        text("printf '[vm]\\nhypervisor = \"%s\"\\n' > \"$RAMET_HOME/config.toml\"".formatted(engine));
    }

    public Path folder() {
        return folder;
    }

    public Path home() {
        return home;
    }

    public void setVariable(String name, String value) {
        environment.put(name, value);
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        folder = Files.createTempDirectory("ramet-test");
        // Too long for a socket address, and full of what breaks a shell or a QEMU option.
        home = folder.resolve("a home, with: odd 'signs'=" + "x".repeat(100));
        String profile = System.getenv(PROFILE_VARIABLE);
        boolean ownCopy = dropRoot || profile != null;
        Path installation = ownCopy ? folder.resolve("installation") : Checkout.INSTALLATION;
        environment.putAll(Map.of(
                "HOME",
                folder.toString(),
                "LC_ALL",
                "C.UTF-8",
                "RAMET_TIMEOUT_SCALE",
                "" + Checkout.SCALE,
                "RAMET_JAVA_OPTIONS",
                (System.getenv().getOrDefault("RAMET_JAVA_OPTIONS", "") + (smallGuests ? SMALL_GUESTS : "")).strip(),
                "RAMET_HOME",
                home.toString(),
                "RAMET_CACHE",
                (dropRoot || hasGvisor ? ownCache() : Checkout.WORK.resolve("cache")).toString(),
                "PATH",
                installation.resolve("bin") + ":/usr/sbin:/usr/bin:/sbin:/bin"));
        if (hasGvisor) {
            fillOwnCache();
        }
        if (ownCopy) {
            Result.of(new ProcessBuilder("cp", "-R", Checkout.INSTALLATION.toString(), installation.toString()))
                    .text();
        }
        if (profile != null) {
            Path defaults = installation.resolve("config/defaults.toml");
            String changed =
                    Files.readString(defaults).replace("profile = \"distro\"", "profile = \"" + profile + "\"");
            assertTrue(changed.contains("profile = \"" + profile));
            Files.writeString(defaults, changed);
        }
        if (dropRoot) {
            if (Checkout.isLab()) {
                Result.of(new ProcessBuilder(
                                "cp", "-R", Checkout.WORK.resolve("cache").toString(), folder.toString()))
                        .text();
            }
            Result.of(new ProcessBuilder("chown", "-R", ORDINARY_USER + ":" + ORDINARY_USER, folder.toString()))
                    .text();
        }
        // The kernel comes from the distribution, which the namespace cannot reach.

        Result.of(command(
                        List.of(),
                        dropRoot,
                        Checkout.isLab()
                                ? "mkdir -m 700 \"$RAMET_HOME\""
                                : "ramet setup --hypervisor qemu && " + (hasGvisor ? "ramet setup && " : "")
                                        + "ramet daemon stop"))
                .text();

        List<String> unshare = new ArrayList<>(List.of("unshare", "--net", "--mount"));
        unshare.addAll(Checkout.isRoot() ? List.of() : List.of("--user", "--map-root-user"));
        unshare.addAll(List.of("sh", "-ec", NAMESPACE_SETUP));
        ProcessBuilder command =
                new ProcessBuilder(unshare).directory(folder.toFile()).redirectErrorStream(true);
        command.environment().putAll(Map.of("PATH", environment.get("PATH"), "OPEN_TUN", dropRoot ? "yes" : ""));
        holder = command.start();
        assertEquals("ready", holder.inputReader(UTF_8).readLine());
    }

    /** Scripts run in the same folder, and may well make a {@code cache} of their own. */
    private Path ownCache() {
        return folder.resolve("ramet-cache");
    }

    private void fillOwnCache() throws IOException {
        Path cache = ownCache();
        Path sentry = Checkout.sentry();
        Files.copy(sentry, Files.createDirectories(cache.resolve("hypervisors")).resolve(sentry.getFileName()));
        if (!dropRoot) {
            for (String shared : List.of("guest-distro", "guest-minimal", "guest-podman", "probes")) {
                Files.createSymbolicLink(
                        cache.resolve(shared), Files.createDirectories(Checkout.WORK.resolve("cache/" + shared)));
            }
        }
    }

    /** Runs a script, which stops at the first command that fails. {@code not COMMAND} stands for {@code ! COMMAND}. */
    public Result run(String script) {
        return Result.of(command(entrance(), dropRoot, script));
    }

    /** The same, for one that takes longer than a few minutes. */
    public Result run(String script, Duration limit) {
        return Result.of(command(entrance(), dropRoot, script), limit);
    }

    /** The same, as the root of the namespaces. */
    public Result runAsOwner(String script) {
        return Result.of(command(entrance(), false, script));
    }

    private List<String> entrance() {
        List<String> enter = new ArrayList<>(List.of("nsenter", "--target", "" + holder.pid(), "--net", "--mount"));
        enter.addAll(Checkout.isRoot() ? List.of() : List.of("--user", "--preserve-credentials"));
        return enter;
    }

    public String text(String script) {
        return run(script).text();
    }

    /** Runs a class of the package {@code clients} in this host's namespaces, after a script that exports what it needs. */
    public void runClient(String name, String preparation) {
        run(preparation + "\n'%s/itests/lab/suite' clients.%s".formatted(Checkout.ROOT, name), Duration.ofMinutes(10))
                .text();
    }

    /** Puts Docker's clients, from the tests' own path, on the scripts'. */
    public void assumeDocker() {
        List<Optional<Path>> clients =
                Stream.of("docker", "docker-compose").map(Checkout::program).toList();
        assumeTrue(clients.stream().allMatch(Optional::isPresent), "docker and docker-compose are not on the path");
        environment.put(
                "PATH",
                environment
                        .get("PATH")
                        .replaceFirst("(:" + Pattern.quote(folder + "/clients") + ")?:", ":" + folder + "/clients:"));
        // Copies, since an ordinary user may not be able to reach the originals.
        runAsOwner(
                        "mkdir -p clients .docker/cli-plugins; cp -u '%s' clients; cp -u '%s' .docker/cli-plugins; chown -R --reference . .docker"
                                .formatted(
                                        clients.getFirst().orElseThrow(),
                                        clients.getLast().orElseThrow()))
                .text();
    }

    /** Gives the ordinary user what builds need, as a distribution does for each of its users. */
    public void assumeSubordinateIds() {
        assumeTrue(Checkout.isRoot(), "only root can give the test's user subordinate ids");
        runAsOwner(
                        "echo nobody:200000:65536 > subids; mount --bind subids /etc/subuid; mount --bind subids /etc/subgid")
                .text();
    }

    public void assumeUserfaultfd() {
        assumeTrue(text("ramet plugins").matches("(?s).*lazy [^\n]* yes.*"), "this user may not use userfaultfd");
    }

    private ProcessBuilder command(List<String> prefix, boolean asOrdinaryUser, String script) {
        List<String> words = new ArrayList<>(prefix);
        if (asOrdinaryUser) {
            words.addAll(
                    List.of("setpriv", "--reuid", "" + ORDINARY_USER, "--regid", "" + ORDINARY_USER, "--clear-groups"));
        }
        // A test runner may ignore signals, and a shell cannot undo that.
        words.addAll(List.of("env", "--default-signal"));
        words.addAll(Bash.command(FUNCTIONS + "cd\n" + script));
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment().clear();
        command.environment().putAll(environment);
        return command;
    }

    /** The processes that work in this home, the daemon aside. */
    public List<String> vmProcesses() {
        String inside = home + "/";
        return ProcessHandle.allProcesses()
                .filter(process -> {
                    try {
                        return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                                        .toString()
                                        .startsWith(inside)
                                || (isPasta(process) && sharesNetwork(process));
                    } catch (IOException e) {
                        return false;
                    }
                })
                .map(process -> process.info().commandLine().orElse("process " + process.pid()))
                .toList();
    }

    private static boolean isPasta(ProcessHandle process) throws IOException {
        return Files.readString(Path.of("/proc/" + process.pid() + "/comm")).matches("(?s)pas(ta|st).*");
    }

    private boolean sharesNetwork(ProcessHandle process) throws IOException {
        return Files.isSameFile(
                Path.of("/proc/" + process.pid() + "/ns/net"), Path.of("/proc/" + holder.pid() + "/ns/net"));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        text("""
                rm -f "$RAMET_HOME/config.toml"
                for group in $(ramet group ls -q); do ramet down -t 0 -v "$group"; done
                ramet pool prune; ramet rm --force --time 0 --all
                for tag in $(ramet snapshot ls | awk 'NR > 1 && !/^(cache-|%s)/ { print $1 }'); do ramet snapshot rm "$tag"; done
                """.formatted(kept));
        assertEquals(
                "",
                text("find \"$RAMET_HOME/vms\" \"$RAMET_HOME/snapshots\" -mindepth 1 -name 'cache-*' -prune -o -name '"
                        + kept + "*' -prune -o -print"));
        assertEquals(List.of(), vmProcesses());
        if (Checkout.isLab()) {
            assertEquals("", text("find /sys/fs/cgroup -name 'ramet-*'"));
        }
        assertEquals("", text("grep -A8 SEVERE \"$RAMET_HOME/daemon.log\" || true; : > \"$RAMET_HOME/daemon.log\""));
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException, InterruptedException {
        if (holder != null) {
            run("ramet daemon stop");
            holder.getOutputStream().close();
            holder.waitFor();
        }
        Result.of(new ProcessBuilder("rm", "-rf", folder.toString())).text();
    }
}
