package dev.ramet.authority.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.vm.SecuritySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;

/** The names for which one authority may vouch: a host name, or with {@code *.DOMAIN} all below a domain. */
record Scope(String host) {
    private static final String WILDCARD = "*.";
    private static final int IPV4_BYTES = 4;
    private static final int IPV6_BYTES = 16;

    Scope {
        host = SecuritySpec.authorityHost(host);
    }

    /** Returns the name as a certificate spells it. */
    String requireCovered(String name) {
        String plain = new Scope(name).host;
        if (plain.startsWith(WILDCARD) || !new Destination(host, 0).covers(plain)) {
            throw RametException.forbidden("the authority for " + host + " cannot vouch for " + name);
        }
        return plain;
    }

    /** A constraint covers a name and all below it, or with a leading dot only what is below. */
    NameConstraints constraints() {
        return host.startsWith(WILDCARD) ? permitting(host.substring(1)) : permitting(host);
    }

    /** Java before 22 matches nothing with a leading dot, so these let the bare domain through too. */
    NameConstraints constraintsForJava() {
        return host.startsWith(WILDCARD) ? permitting(host.substring(WILDCARD.length())) : constraints();
    }

    private NameConstraints permitting(String names) {
        List<GeneralSubtree> excluded = new ArrayList<>(List.of(allAddresses(IPV4_BYTES), allAddresses(IPV6_BYTES)));
        if (!host.startsWith(WILDCARD)) {
            excluded.add(subtree("." + host));
        }
        return new NameConstraints(new GeneralSubtree[] {subtree(names)}, excluded.toArray(GeneralSubtree[]::new));
    }

    /** An address and a mask, all zeros. */
    private static GeneralSubtree allAddresses(int bytes) {
        return new GeneralSubtree(new GeneralName(GeneralName.iPAddress, new DEROctetString(new byte[2 * bytes])));
    }

    private static GeneralSubtree subtree(String names) {
        return new GeneralSubtree(new GeneralName(GeneralName.dNSName, names));
    }
}
