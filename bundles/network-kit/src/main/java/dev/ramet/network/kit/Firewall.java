package dev.ramet.network.kit;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.support.HostTool;
import dev.ramet.support.Json;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the host's forward chains that drop by default. No table of Ramet's own can overrule them. */
public final class Firewall {
    private static final Duration DEADLINE = Timeouts.seconds(30);
    private static final Set<String> IPTABLES_FAMILIES = Set.of("ip", "ip6");

    private Firewall() {}

    /** {@code families} are those of nftables that the mode's packets pass through. */
    public static List<Finding> examine(String mode, Set<String> families) {
        String subject = "network " + mode + "'s way out";
        try {
            List<Finding> findings = Stream.concat(nftables(families), legacy(families))
                    .map(fix -> new Finding(
                            subject, Finding.Verdict.LIMITED, "the host's firewall drops forwarded packets", fix))
                    .toList();
            return findings.isEmpty()
                    ? List.of(new Finding(subject, Finding.Verdict.OK, "no forward policy drops it", null))
                    : findings;
        } catch (RametException | JsonProcessingException e) {
            return List.of(new Finding(
                    subject,
                    Finding.Verdict.LIMITED,
                    "the host's firewall could not be read: " + e.getMessage(),
                    "let it forward from and to the interfaces " + Veth.PREFIX + "*"));
        }
    }

    private static Stream<String> nftables(Set<String> families) throws JsonProcessingException {
        return Json.MAPPER
                .readTree(HostNetwork.NFT.run(DEADLINE, "--json", "list", "chains"))
                .path("nftables")
                .valueStream()
                .map(entry -> entry.path("chain"))
                .filter(chain -> chain.path("hook").asText().equals("forward")
                        && chain.path("policy").asText().equals("drop")
                        && families.contains(chain.path("family").asText()))
                .flatMap(chain -> fixFor(
                        chain.path("family").asText(),
                        chain.path("table").asText(),
                        chain.path("name").asText()));
    }

    private static Stream<String> fixFor(String family, String table, String chain) {
        String rules = HostNetwork.NFT.run(DEADLINE, "list", "chain", family, table, chain);
        if (Stream.of("iifname", "oifname").allMatch(side -> rules.contains(side + " \"" + Veth.PREFIX + "*\""))) {
            return Stream.empty();
        }
        if (IPTABLES_FAMILIES.contains(family) && table.equals("filter") && chain.equals("FORWARD")) {
            return Stream.of(iptablesFix(iptables(family)));
        }
        return Stream.of(Stream.of("iifname", "oifname")
                .map(side -> "nft 'insert rule %s %s %s %s \"%s*\" accept'"
                        .formatted(family, table, chain, side, Veth.PREFIX))
                .collect(Collectors.joining(" && ")));
    }

    /** Asked only if its table is loaded, since asking would load it. */
    private static Stream<String> legacy(Set<String> families) {
        return families.stream()
                .filter(IPTABLES_FAMILIES::contains)
                .filter(Firewall::hasLegacyFilter)
                .flatMap(family -> {
                    HostTool tool = new HostTool(iptables(family) + "-legacy", "iptables");
                    String rules = tool.find().isEmpty() ? "" : tool.run(DEADLINE, "--list-rules", "FORWARD");
                    return rules.contains("-P FORWARD DROP") && !rules.contains(Veth.PREFIX + "+")
                            ? Stream.of(iptablesFix(tool.name()))
                            : Stream.empty();
                });
    }

    private static boolean hasLegacyFilter(String family) {
        try (Stream<String> tables = Files.lines(Path.of("/proc/net", family + "_tables_names"))) {
            return tables.anyMatch("filter"::equals);
        } catch (IOException e) {
            return false;
        }
    }

    private static String iptables(String family) {
        return family + "tables";
    }

    private static String iptablesFix(String tool) {
        return "%1$s -I FORWARD -i %2$s+ -j ACCEPT && %1$s -I FORWARD -o %2$s+ -j ACCEPT".formatted(tool, Veth.PREFIX);
    }
}
