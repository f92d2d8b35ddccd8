package dev.ramet.e2b.internal.envd;

import dev.ramet.api.vm.Vm;
import dev.ramet.e2b.internal.sandbox.Account;
import dev.ramet.e2b.internal.sandbox.Sandbox;
import dev.ramet.e2b.internal.sandbox.Sandboxes;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.service.Tenant;
import java.util.Optional;

/** A running sandbox that a request has been admitted to, and the user whom it names, if any. */
record Target(Sandboxes sandboxes, Tenant tenant, Sandbox sandbox, Vm vm, String user) {
    /** It asks the guest, unless the user is the usual one. */
    Account account() {
        Account usual = sandbox.knownGuest().account();
        if (user.isEmpty() || user.equals(usual.user())) {
            return usual;
        }
        return Account.find(vm, user)
                .or(() -> Optional.of(usual).filter(_ -> user.equals(Account.CUSTOMARY)))
                .orElseThrow(() -> HttpError.unauthorized("the sandbox has no user \"" + user + "\""));
    }

    /** Whether the sandbox has been killed or paused since. */
    boolean hasEnded() {
        return sandboxes
                .running(sandbox.id())
                .filter(now -> now.vm().info().id().equals(vm.info().id()))
                .isEmpty();
    }
}
