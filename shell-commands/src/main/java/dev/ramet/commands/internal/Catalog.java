package dev.ramet.commands.internal;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.cluster.ClusterGateway;
import dev.ramet.commands.internal.cluster.ClusterNode;
import dev.ramet.commands.internal.gpu.GpuScrub;
import dev.ramet.commands.internal.gpu.GpuStatus;
import dev.ramet.commands.internal.group.Down;
import dev.ramet.commands.internal.group.GroupClone;
import dev.ramet.commands.internal.group.GroupDigest;
import dev.ramet.commands.internal.group.GroupExport;
import dev.ramet.commands.internal.group.GroupImport;
import dev.ramet.commands.internal.group.GroupLs;
import dev.ramet.commands.internal.group.GroupPull;
import dev.ramet.commands.internal.group.GroupPush;
import dev.ramet.commands.internal.group.GroupReset;
import dev.ramet.commands.internal.group.GroupSnapshot;
import dev.ramet.commands.internal.group.GroupVerify;
import dev.ramet.commands.internal.group.Up;
import dev.ramet.commands.internal.image.Build;
import dev.ramet.commands.internal.image.Commit;
import dev.ramet.commands.internal.image.ImageInspect;
import dev.ramet.commands.internal.image.ImageLoad;
import dev.ramet.commands.internal.image.ImageLs;
import dev.ramet.commands.internal.image.ImagePrune;
import dev.ramet.commands.internal.image.ImagePull;
import dev.ramet.commands.internal.image.ImagePush;
import dev.ramet.commands.internal.image.ImageRm;
import dev.ramet.commands.internal.image.ImageSave;
import dev.ramet.commands.internal.image.ImageTag;
import dev.ramet.commands.internal.image.Login;
import dev.ramet.commands.internal.image.Logout;
import dev.ramet.commands.internal.network.NetworkConnect;
import dev.ramet.commands.internal.network.NetworkCreate;
import dev.ramet.commands.internal.network.NetworkDisconnect;
import dev.ramet.commands.internal.network.NetworkInspect;
import dev.ramet.commands.internal.network.NetworkLs;
import dev.ramet.commands.internal.network.NetworkRm;
import dev.ramet.commands.internal.platform.Bench;
import dev.ramet.commands.internal.platform.DaemonRun;
import dev.ramet.commands.internal.platform.DaemonStart;
import dev.ramet.commands.internal.platform.DaemonStatus;
import dev.ramet.commands.internal.platform.DaemonStop;
import dev.ramet.commands.internal.platform.Demo;
import dev.ramet.commands.internal.platform.Doctor;
import dev.ramet.commands.internal.platform.EnvApi;
import dev.ramet.commands.internal.platform.EnvDocker;
import dev.ramet.commands.internal.platform.EnvE2b;
import dev.ramet.commands.internal.platform.Plugins;
import dev.ramet.commands.internal.platform.Serve;
import dev.ramet.commands.internal.platform.Setup;
import dev.ramet.commands.internal.platform.SystemDf;
import dev.ramet.commands.internal.platform.SystemPrune;
import dev.ramet.commands.internal.platform.Version;
import dev.ramet.commands.internal.pod.PodCache;
import dev.ramet.commands.internal.pod.PodReady;
import dev.ramet.commands.internal.pod.PodResume;
import dev.ramet.commands.internal.pod.PodRun;
import dev.ramet.commands.internal.pod.PodSweep;
import dev.ramet.commands.internal.pod.PodTemplate;
import dev.ramet.commands.internal.pool.PoolLs;
import dev.ramet.commands.internal.pool.PoolPrune;
import dev.ramet.commands.internal.pool.PoolSet;
import dev.ramet.commands.internal.secret.SecretCreate;
import dev.ramet.commands.internal.secret.SecretLs;
import dev.ramet.commands.internal.secret.SecretRm;
import dev.ramet.commands.internal.sim.SimDebug;
import dev.ramet.commands.internal.sim.SimExplore;
import dev.ramet.commands.internal.sim.SimPlan;
import dev.ramet.commands.internal.sim.SimPrepare;
import dev.ramet.commands.internal.sim.SimReplay;
import dev.ramet.commands.internal.sim.SimRun;
import dev.ramet.commands.internal.sim.SimShrink;
import dev.ramet.commands.internal.snapshot.Clone;
import dev.ramet.commands.internal.snapshot.Fork;
import dev.ramet.commands.internal.snapshot.Prepare;
import dev.ramet.commands.internal.snapshot.Reset;
import dev.ramet.commands.internal.snapshot.SnapshotCreate;
import dev.ramet.commands.internal.snapshot.SnapshotExport;
import dev.ramet.commands.internal.snapshot.SnapshotImport;
import dev.ramet.commands.internal.snapshot.SnapshotInspect;
import dev.ramet.commands.internal.snapshot.SnapshotLs;
import dev.ramet.commands.internal.snapshot.SnapshotPrune;
import dev.ramet.commands.internal.snapshot.SnapshotPull;
import dev.ramet.commands.internal.snapshot.SnapshotPush;
import dev.ramet.commands.internal.snapshot.SnapshotRm;
import dev.ramet.commands.internal.snapshot.SnapshotRun;
import dev.ramet.commands.internal.snapshot.SnapshotServe;
import dev.ramet.commands.internal.snapshot.SnapshotServers;
import dev.ramet.commands.internal.snapshot.SnapshotVerify;
import dev.ramet.commands.internal.token.TokenCreate;
import dev.ramet.commands.internal.token.TokenLs;
import dev.ramet.commands.internal.token.TokenRevoke;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.Attach;
import dev.ramet.commands.internal.vm.BalloonCommand;
import dev.ramet.commands.internal.vm.Create;
import dev.ramet.commands.internal.vm.Diff;
import dev.ramet.commands.internal.vm.EventsCommand;
import dev.ramet.commands.internal.vm.Exec;
import dev.ramet.commands.internal.vm.Inspect;
import dev.ramet.commands.internal.vm.Kill;
import dev.ramet.commands.internal.vm.Logs;
import dev.ramet.commands.internal.vm.Ls;
import dev.ramet.commands.internal.vm.Mcp;
import dev.ramet.commands.internal.vm.Pause;
import dev.ramet.commands.internal.vm.Port;
import dev.ramet.commands.internal.vm.Ps;
import dev.ramet.commands.internal.vm.Reattach;
import dev.ramet.commands.internal.vm.Rename;
import dev.ramet.commands.internal.vm.Restart;
import dev.ramet.commands.internal.vm.Rm;
import dev.ramet.commands.internal.vm.Run;
import dev.ramet.commands.internal.vm.Start;
import dev.ramet.commands.internal.vm.Stats;
import dev.ramet.commands.internal.vm.Stop;
import dev.ramet.commands.internal.vm.Top;
import dev.ramet.commands.internal.vm.Unpause;
import dev.ramet.commands.internal.vm.Update;
import dev.ramet.commands.internal.vm.Wait;
import dev.ramet.commands.internal.volume.Cp;
import dev.ramet.commands.internal.volume.VolumeCreate;
import dev.ramet.commands.internal.volume.VolumeInspect;
import dev.ramet.commands.internal.volume.VolumeLs;
import dev.ramet.commands.internal.volume.VolumePrune;
import dev.ramet.commands.internal.volume.VolumeRm;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Every command by name. Only the one that is called is built, since picocli's reflection takes milliseconds. */
public final class Catalog {
    private static final Map<String, Supplier<Verb>> VERBS = new LinkedHashMap<>();
    private static final Map<String, String> ALIASES = Map.of("list", "ls", "delete", "rm", "snapshots", "snapshot");
    /** Docker's short names. */
    private static final Map<String, String> SHORT_NAMES = Map.of(
            "pull",
            "image pull",
            "push",
            "image push",
            "rmi",
            "image rm",
            "tag",
            "image tag",
            "save",
            "image save",
            "load",
            "image load");

    static {
        VERBS.put("run", Run::new);
        VERBS.put("create", Create::new);
        VERBS.put("exec", Exec::new);
        VERBS.put("ls", Ls::new);
        VERBS.put("ps", Ps::new);
        VERBS.put("inspect", Inspect::new);
        VERBS.put("top", Top::new);
        VERBS.put("diff", Diff::new);
        VERBS.put("attach", Attach::new);
        VERBS.put("port", Port::new);
        VERBS.put("logs", Logs::new);
        VERBS.put("wait", Wait::new);
        VERBS.put("stop", Stop::new);
        VERBS.put("kill", Kill::new);
        VERBS.put("start", Start::new);
        VERBS.put("restart", Restart::new);
        VERBS.put("update", Update::new);
        VERBS.put("pause", Pause::new);
        VERBS.put("unpause", Unpause::new);
        VERBS.put("rename", Rename::new);
        VERBS.put("rm", Rm::new);
        VERBS.put("cp", Cp::new);
        VERBS.put("balloon", BalloonCommand::new);
        VERBS.put("stats", Stats::new);
        VERBS.put("events", EventsCommand::new);
        VERBS.put("reattach", Reattach::new);
        VERBS.put("prepare", Prepare::new);
        VERBS.put("snapshot create", SnapshotCreate::new);
        VERBS.put("snapshot ls", SnapshotLs::new);
        VERBS.put("snapshot inspect", SnapshotInspect::new);
        VERBS.put("snapshot verify", SnapshotVerify::new);
        VERBS.put("snapshot rm", SnapshotRm::new);
        VERBS.put("snapshot prune", SnapshotPrune::new);
        VERBS.put("snapshot export", SnapshotExport::new);
        VERBS.put("snapshot import", SnapshotImport::new);
        VERBS.put("snapshot push", SnapshotPush::new);
        VERBS.put("snapshot pull", SnapshotPull::new);
        VERBS.put("snapshot run", SnapshotRun::new);
        VERBS.put("snapshot serve", SnapshotServe::new);
        VERBS.put("snapshot servers", SnapshotServers::new);
        VERBS.put("clone", Clone::new);
        VERBS.put("fork", Fork::new);
        VERBS.put("reset", Reset::new);
        VERBS.put("pool set", PoolSet::new);
        VERBS.put("pool ls", PoolLs::new);
        VERBS.put("pool prune", PoolPrune::new);
        VERBS.put("up", Up::new);
        VERBS.put("down", Down::new);
        VERBS.put("group snapshot", GroupSnapshot::new);
        VERBS.put("group clone", GroupClone::new);
        VERBS.put("group reset", GroupReset::new);
        VERBS.put("group ls", GroupLs::new);
        VERBS.put("group verify", GroupVerify::new);
        VERBS.put("group digest", GroupDigest::new);
        VERBS.put("group export", GroupExport::new);
        VERBS.put("group import", GroupImport::new);
        VERBS.put("group push", GroupPush::new);
        VERBS.put("group pull", GroupPull::new);
        VERBS.put("sim prepare", SimPrepare::new);
        VERBS.put("sim plan", SimPlan::new);
        VERBS.put("sim run", SimRun::new);
        VERBS.put("sim replay", SimReplay::new);
        VERBS.put("sim shrink", SimShrink::new);
        VERBS.put("sim explore", SimExplore::new);
        VERBS.put("sim debug", SimDebug::new);
        VERBS.put("pod run", PodRun::new);
        VERBS.put("pod ready", PodReady::new);
        VERBS.put("pod template", PodTemplate::new);
        VERBS.put("pod sweep", PodSweep::new);
        VERBS.put("pod cache", PodCache::new);
        VERBS.put("pod resume", PodResume::new);
        VERBS.put("build", Build::new);
        VERBS.put("commit", Commit::new);
        VERBS.put("login", Login::new);
        VERBS.put("logout", Logout::new);
        VERBS.put("image push", ImagePush::new);
        VERBS.put("image tag", ImageTag::new);
        VERBS.put("image save", ImageSave::new);
        VERBS.put("image inspect", ImageInspect::new);
        VERBS.put("image pull", ImagePull::new);
        VERBS.put("image load", ImageLoad::new);
        VERBS.put("image ls", ImageLs::new);
        VERBS.put("image rm", ImageRm::new);
        VERBS.put("image prune", ImagePrune::new);
        VERBS.put("network create", NetworkCreate::new);
        VERBS.put("network ls", NetworkLs::new);
        VERBS.put("network inspect", NetworkInspect::new);
        VERBS.put("network connect", NetworkConnect::new);
        VERBS.put("network disconnect", NetworkDisconnect::new);
        VERBS.put("network rm", NetworkRm::new);
        VERBS.put("volume create", VolumeCreate::new);
        VERBS.put("volume ls", VolumeLs::new);
        VERBS.put("volume inspect", VolumeInspect::new);
        VERBS.put("volume rm", VolumeRm::new);
        VERBS.put("volume prune", VolumePrune::new);
        VERBS.put("gpu status", GpuStatus::new);
        VERBS.put("gpu scrub", GpuScrub::new);
        VERBS.put("system df", SystemDf::new);
        VERBS.put("system prune", SystemPrune::new);
        VERBS.put("secret create", SecretCreate::new);
        VERBS.put("secret ls", SecretLs::new);
        VERBS.put("secret rm", SecretRm::new);
        VERBS.put("token create", TokenCreate::new);
        VERBS.put("token ls", TokenLs::new);
        VERBS.put("token revoke", TokenRevoke::new);
        VERBS.put("cluster node", ClusterNode::new);
        VERBS.put("cluster gateway", ClusterGateway::new);
        VERBS.put("env api", EnvApi::new);
        VERBS.put("env docker", EnvDocker::new);
        VERBS.put("env e2b", EnvE2b::new);
        VERBS.put("setup", Setup::new);
        VERBS.put("doctor", Doctor::new);
        VERBS.put("demo", Demo::new);
        VERBS.put("bench", Bench::new);
        VERBS.put("shell", Shell::new);
        VERBS.put("serve", Serve::new);
        VERBS.put("mcp", Mcp::new);
        VERBS.put("plugins", Plugins::new);
        VERBS.put("version", Version::new);
        VERBS.put("completion", Completion::new);
        VERBS.put("daemon run", DaemonRun::new);
        VERBS.put("daemon start", DaemonStart::new);
        VERBS.put("daemon stop", DaemonStop::new);
        VERBS.put("daemon status", DaemonStatus::new);
    }

    private Catalog() {}

    /**
     * A command line taken apart.
     *
     * @param name a command's full name; or a group's, or empty, when the line goes no further
     */
    public record Selection(String name, List<String> arguments) {}

    public static Selection select(List<String> line) {
        Deque<String> rest = new ArrayDeque<>(line);
        List<String> early = new ArrayList<>();
        String name = "";
        while (!rest.isEmpty() && !VERBS.containsKey(name)) {
            String word = rest.remove();
            if (word.equals("help") || word.equals("-h")) {
                early.add("--help");
            } else if (word.equals("--version")) {
                name = "version";
            } else if (word.startsWith("-")) {
                early.add(word);
                Optional.ofNullable(word.equals("--log-level") ? rest.poll() : null)
                        .ifPresent(early::add);
            } else if (!(name.isEmpty() && isPrefix(word, rest.peek()))) {
                // "images" is also another name for the group.
                boolean listsImages = name.isEmpty()
                        && word.equals("images")
                        && (rest.isEmpty() || rest.element().startsWith("-"));
                name = listsImages ? "image ls" : extend(name, word);
            }
        }
        early.addAll(rest);
        return new Selection(name, early);
    }

    /** As in a pasted {@code podman run}, and in {@code container rm}. */
    private static boolean isPrefix(String word, @Nullable String next) {
        return next != null
                && (word.equals("container")
                        || (word.equals("podman") && Set.of("run", "prepare").contains(next)));
    }

    private static String extend(String group, String word) {
        String full = group.isEmpty()
                ? SHORT_NAMES.getOrDefault(word, word.equals("images") ? "image" : word)
                : word.equals("ps") ? "ls" : word;
        String name = (group + " " + ALIASES.getOrDefault(full, full)).strip();
        if (!VERBS.containsKey(name) && wordsAfter(name).isEmpty()) {
            throw RametException.invalid("unknown command \"%s\"; \"%s --help\" lists them"
                    .formatted((group + " " + word).strip(), ("ramet " + group).strip()));
        }
        return name;
    }

    /** The words that can follow a group's name, or the empty one. */
    public static List<String> wordsAfter(String group) {
        return below(group)
                .map(name -> name.substring(group.length()).strip().split(" ")[0])
                .filter(word -> !Set.of("reattach", "resume", "sweep").contains(word))
                .distinct()
                .toList();
    }

    static List<String> names() {
        return List.copyOf(VERBS.keySet());
    }

    /** Every word that can start a line. */
    public static List<String> firstWords() {
        return Stream.of(
                        wordsAfter("").stream(),
                        SHORT_NAMES.keySet().stream().sorted(),
                        Stream.of("images", "snapshots", "podman"))
                .flatMap(Function.identity())
                .toList();
    }

    public static Optional<CommandLine> parser(String name) {
        return Optional.ofNullable(VERBS.get(name)).map(verb -> {
            CommandLine parser = new CommandLine(verb.get())
                    .setCommandName("ramet " + name)
                    .addMixin("common", new CommonOptions())
                    .setExpandAtFiles(false)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setOverwrittenOptionsAllowed(true)
                    .setUsageHelpWidth(100);
            parser.getCommandSpec()
                    .usageMessage()
                    .abbreviateSynopsis(true)
                    .sortOptions(false)
                    .longOptionsMaxWidth(28)
                    .footerHeading("%nExample:%n");
            // What follows the image or the VM belongs to the guest's command.
            return parser.setStopAtPositional(
                    Set.of("run", "create", "prepare", "exec", "top", "shell").contains(name));
        });
    }

    static String overview(String group) {
        StringBuilder text = new StringBuilder("Usage: " + ("ramet " + group).strip() + " COMMAND [OPTIONS]\n\n");
        below(group).forEach(name -> {
            var usage = parser(name).orElseThrow().getCommandSpec().usageMessage();
            if (!usage.hidden()) {
                text.append("  %-20s%s\n".formatted(name, usage.description()[0]));
            }
        });
        return text.append("\nEvery command takes --help, which shows an example.\n")
                .toString();
    }

    private static Stream<String> below(String group) {
        return VERBS.keySet().stream().filter(name -> group.isEmpty() || name.startsWith(group + " "));
    }
}
