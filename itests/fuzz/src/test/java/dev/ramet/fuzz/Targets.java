package dev.ramet.fuzz;

import dev.ramet.commands.internal.template.TemplateTargets;
import dev.ramet.commands.internal.volume.CopyTargets;
import dev.ramet.compose.ComposeTargets;
import dev.ramet.core.internal.egress.EgressTargets;
import dev.ramet.core.internal.envelope.EnvelopeTargets;
import dev.ramet.core.internal.exact.TurnTargets;
import dev.ramet.core.internal.lifecycle.SurveyTargets;
import dev.ramet.core.internal.link.LinkTargets;
import dev.ramet.core.internal.log.LogTargets;
import dev.ramet.core.internal.scrub.ScrubTargets;
import dev.ramet.core.internal.snapshot.SnapshotTargets;
import dev.ramet.docker.internal.container.DockerTargets;
import dev.ramet.e2b.internal.control.SandboxTargets;
import dev.ramet.e2b.internal.envd.ConnectTargets;
import dev.ramet.egress.proxy.internal.ProxyTargets;
import dev.ramet.http.internal.v1.ApiTargets;
import dev.ramet.image.store.internal.merge.LayerTargets;
import dev.ramet.oci.ImageTargets;
import dev.ramet.simulation.internal.SimulationTargets;
import dev.ramet.simulation.internal.cluster.OrderTargets;
import dev.ramet.simulation.internal.exact.AssertionTargets;
import dev.ramet.storage.overlay.internal.DiskTargets;
import dev.ramet.support.syntax.SyntaxTargets;
import dev.ramet.topology.internal.GroupTargets;
import dev.ramet.volume.fuse.internal.FuseTargets;
import dev.ramet.volume.fuse.internal.view.CaptureTargets;
import dev.ramet.volume.nfs.internal.NfsTargets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Lists every target: first for what a guest sends, then a registry, a network client, and the user. */
final class Targets {
    private interface Group {
        List<Target> make() throws IOException;
    }

    private static final List<Group> GROUPS = List.of(
            LinkTargets::all,
            SurveyTargets::all,
            EgressTargets::all,
            ProxyTargets::all,
            FuseTargets::all,
            NfsTargets::all,
            ScrubTargets::all,
            TurnTargets::all,
            AssertionTargets::all,
            CopyTargets::all,
            ImageTargets::all,
            LayerTargets::all,
            SnapshotTargets::all,
            GroupTargets::all,
            EnvelopeTargets::all,
            DiskTargets::all,
            CaptureTargets::all,
            OrderTargets::all,
            ApiTargets::all,
            SandboxTargets::all,
            ConnectTargets::all,
            DockerTargets::all,
            ComposeTargets::all,
            SimulationTargets::all,
            SyntaxTargets::all,
            TemplateTargets::all,
            LogTargets::all);

    private Targets() {}

    static List<Target> all() throws IOException {
        List<Target> all = new ArrayList<>();
        for (Group group : GROUPS) {
            all.addAll(group.make());
        }
        return all;
    }

    /** It makes one group alone, since Jazzer takes seconds to instrument the classes that all the seeds need. */
    static Target find(int group, String name) throws IOException {
        return GROUPS.get(group).make().stream()
                .filter(target -> target.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Prints each target's name and group. */
    static void main() throws IOException {
        for (int group = 0; group < GROUPS.size(); group++) {
            for (Target target : GROUPS.get(group).make()) {
                IO.println(target + " " + group);
            }
        }
    }
}
