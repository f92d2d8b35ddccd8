package dev.ramet.hypervisor.cloudhypervisor.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.linux.Userfaults;
import java.util.List;
import java.util.Locale;

/** Cloud Hypervisor's own ways to fill a clone's memory. In neither do clones share any. */
enum RestoreMode implements MemoryBacking {
    /** Everything is read before the guest runs. */
    EAGER("Copy"),
    /** A thread of the VMM reads pages as the guest needs them, and the rest in the background. */
    LAZY("OnDemand");

    final String apiName;

    RestoreMode(String apiName) {
        this.apiName = apiName;
    }

    List<Grant> grants() {
        return this == LAZY ? Userfaults.grants() : List.of();
    }

    MemorySource source() {
        return new MemorySource() {
            @Override
            public String name() {
                return RestoreMode.this.name().toLowerCase(Locale.ROOT);
            }

            @Override
            public Availability availability() {
                return RestoreMode.this == LAZY ? Userfaults.availability() : new Availability.Available();
            }

            @Override
            public Fit fit(Conditions conditions) {
                return RestoreMode.this == EAGER ? Fit.POSSIBLE : MemorySource.super.fit(conditions);
            }

            @Override
            public Class<RestoreMode> backing() {
                return RestoreMode.class;
            }

            @Override
            public MemoryBacking open(CloneMemory clone) {
                return RestoreMode.this;
            }
        };
    }
}
