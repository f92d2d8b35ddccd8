package dev.ramet.guest.distro.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Orders modules so that each comes after all that it depends on. */
final class LoadOrder {
    private final ModuleFolder folder;
    private final Set<String> visited = new HashSet<>();
    private final List<KernelModule> order = new ArrayList<>();

    private LoadOrder(ModuleFolder folder) {
        this.folder = folder;
    }

    /** The named modules and their dependencies, without those that are built in. */
    static List<KernelModule> of(List<String> names, ModuleFolder folder) throws IOException {
        LoadOrder walk = new LoadOrder(folder);
        for (String name : names) {
            walk.visit(name);
        }
        return List.copyOf(walk.order);
    }

    private void visit(String name) throws IOException {
        if (folder.isBuiltIn(name) || !visited.add(name)) {
            return;
        }
        KernelModule module = folder.module(name);
        for (String dependency : module.dependencies()) {
            visit(dependency);
        }
        for (String wish : module.softDependencies()) {
            Optional<String> provider = folder.provider(wish);
            if (provider.isPresent()) {
                visit(provider.get());
            }
        }
        order.add(module);
    }
}
