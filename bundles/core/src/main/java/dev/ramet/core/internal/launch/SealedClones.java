package dev.ramet.core.internal.launch;

import dev.ramet.api.Home;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.support.Undo;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Makes {@link SealedClone}s. */
@Component(service = SealedClones.class)
public final class SealedClones {
    private final Home home;
    private final SpareMaker maker;
    private final StartSteps steps;
    private final NetworkPlanner planner;
    private final KeeperLauncher launcher;

    @Activate
    public SealedClones(
            @Reference Home home,
            @Reference SpareMaker maker,
            @Reference StartSteps steps,
            @Reference NetworkPlanner planner,
            @Reference KeeperLauncher launcher) {
        this.home = home;
        this.maker = maker;
        this.steps = steps;
        this.planner = planner;
        this.launcher = launcher;
    }

    /** It lasts until {@code cleanUp} closes. */
    public SealedClone restore(Recipe recipe, Undo cleanUp) {
        return new SealedClone(home, maker, steps, planner, launcher, recipe, cleanUp);
    }
}
