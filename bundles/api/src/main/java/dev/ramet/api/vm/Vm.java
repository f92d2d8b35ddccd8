package dev.ramet.api.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Resolver;
import dev.ramet.api.network.VmInterface;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** A handle on a VM. The VM outlives the handle and the daemon, until it is removed. */
@ProviderType
public interface Vm {
    VmInfo info();

    /** What it was made from, with the image's and the settings' defaults filled in, and its whole command as arguments. */
    VmSpec spec();

    /** Boots it, and returns once the workload has started. Does nothing if it is running. */
    void start(Progress progress);

    /** Boots it, with the workload's streams attached. Closing the attachment early ends the workload. */
    Attachment startAttached(Progress progress);

    /** Sends the stop signal, and kills the workload if it still runs after the grace period. */
    void stop(Duration grace);

    /** The same with another signal. */
    void stop(int signal, Duration grace);

    void signal(int signal);

    void pause();

    void unpause();

    /** Ends its VMM at once, as a power cut would: what the guest has not synced is lost. Returns once it has exited. */
    void cutPower();

    /** Sets the guest's wall clock this far from the host's, until the next pause, snapshot or start. */
    void offsetClock(Duration offset);

    /** Deletes it with its disk and logs. Refused while it runs. Its anonymous volumes stay, unless it is removed on exit. */
    void remove();

    /** With volumes, those of its anonymous ones go too that no other VM mounts. */
    void remove(boolean withVolumes);

    /** Stops it first. The grace period is skipped when the workload cannot notice its stop signal. */
    void forceRemove(Duration grace);

    void forceRemove(Duration grace, boolean withVolumes);

    /** Its host name stays. */
    void rename(String name);

    /** Changes the limits that are given, at once if it runs. They must fit its machine. */
    void update(Quota quota);

    void setRestartPolicy(RestartPolicy policy);

    /** Replaces its policy and all its rules, at once if it runs. A change that takes anything away ends its outgoing connections. */
    void setEgress(Egress egress);

    /** Adds to, or replaces some of, its {@link VmSpec#annotations}. */
    void annotate(Map<String, String> annotations);

    /** Puts it on one more named network. The links are as in {@link Resolver#links}. */
    void connect(NetworkSpec.Join join, List<String> aliases, Map<String, String> links);

    /** Takes it off a named network, or with null off the interface that is on none. */
    void disconnect(@Nullable String network);

    Term term();

    /** Has it removed, with its anonymous volumes, when the term is over. Its forks inherit the term. */
    void setTerm(Term term);

    /** The workload's exit status. Throws if the VM ended without reporting one. */
    int awaitExit();

    /** The same, but it also returns when a restart policy is going to start the VM again. */
    int awaitNextExit();

    /** Returns once the health check has passed, or at once without one. Throws if the VM exits or time runs out. */
    void awaitHealthy(Duration timeout);

    /** Starts a command. Closing the attachment early ends it. */
    Attachment exec(ProcessSpec process, Place place);

    /** Starts a command with no streams, which runs on by itself, in clones too. */
    default void execDetached(ProcessSpec process, Place place) {
        execWatched(process, place).close();
    }

    /** The same, with an attachment that gives its exit status. Closing that leaves the command running. */
    Attachment execWatched(ProcessSpec process, Place place);

    /** Commands that clients may leave and come back to. */
    KeptCommands keptCommands();

    /** As {@code USER[:GROUP]} has them, or with an empty text the workload's user. The container must be running. */
    ContainerFiles files(String user);

    /**
     * Connects to a TCP port on the container's loopback or on its own address. The port need not be published. It is refused as
     * {@code UNAVAILABLE} if nothing listens there.
     */
    PortConnection dial(int port);

    /**
     * Reads a file or folder of the container as a tar stream, whose top member has the path's last name. A VM that is
     * not running is booted for it, without its workload.
     */
    void copyOut(String path, Copy.Reader reader) throws IOException;

    /** Unpacks a tar stream in the container. A copy into a VM that has never started may wait for the start, and fail that. */
    void copyIn(String path, Copy.Mode mode, Copy.Writer writer) throws IOException;

    /** Reads all of its files but those of its mounts, as a tar stream. Its workload stands still meanwhile. */
    void exportFiles(Copy.Reader reader) throws IOException;

    /** In the order of their paths. */
    List<FileChange> changes();

    /** The processes of the container, which must be running. */
    List<GuestProcess> processes();

    /** Follows the workload from now on, or from its next start if it is not running, until it exits. */
    Follower follow();

    /** Resizes the workload's terminal. */
    void resize(TerminalSize size);

    Usage usage();

    /** Asks the guest. Empty unless it is running, and answers. */
    Optional<GuestUsage> guestUsage();

    /** The space that its own layer of the disk takes on the host. */
    long diskBytes();

    /** The space of all that it keeps in the home but its image: every layer, its snapshot's memory and its log, shared or not. */
    long heldBytes();

    /** In the guest's order. Empty unless it is running or paused. */
    List<VmInterface> interfaces();

    /** Kept when it exits. */
    HealthLog healthLog();

    /** When it last exited, even if it has been started again since. */
    Optional<Instant> lastExit();

    /** Whether a process of its latest run, or its VMM, was killed for lack of memory. */
    boolean ranOutOfMemory();

    /** Takes up an attachment of an earlier daemon, whose reader has already received this many bytes. */
    Attachment reattach(String token, long stdoutBytes, long stderrBytes);

    /** The workload's output, from the oldest that is kept; with {@code follow}, until it exits. */
    OutputReader logs(boolean follow);

    /** Refused for a VM that was given no balloon. */
    Balloon balloon();

    /** Returns once the guest has given back that much, or has stopped coming closer. */
    Balloon setBalloon(int targetMib);

    /** The end of the guest's console. */
    String console();

    /** Where a command runs. */
    enum Place {
        CONTAINER,
        /** Outside the container, as root, with the container's files under {@code /container}. */
        VM
    }
}
