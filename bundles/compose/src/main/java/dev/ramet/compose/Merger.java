package dev.ramet.compose;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Lays a project's files over one another by Compose's rules: mappings are merged key by key, lists are joined, and single
 * values are replaced. The exceptions are named here. On the way, variables are filled in, and a key that may be a list or a
 * mapping becomes a mapping.
 */
record Merger(Interpolation variables) {
    private static final Set<String> COMMANDS = Set.of(
            "services.*.command",
            "services.*.entrypoint",
            "services.*.healthcheck.test",
            "services.*.x-ramet.restore_hook");
    private static final Set<String> PAIRS = Set.of(
            "services.*.environment",
            "services.*.labels",
            "services.*.sysctls",
            "services.*.build.args",
            "services.*.build.labels",
            "services.*.build.additional_contexts",
            "services.*.build.ssh",
            "services.*.pre_start.environment",
            "services.*.post_start.environment",
            "services.*.pre_stop.environment");
    private static final Set<String> LISTS = Set.of(
            "services.*.env_file",
            "services.*.label_file",
            "services.*.dns",
            "services.*.dns_search",
            "services.*.tmpfs");
    private static final Set<String> HOSTS = Set.of("services.*.extra_hosts", "services.*.build.extra_hosts");
    private static final Set<String> FILES = Set.of("services.*.secrets", "services.*.configs");
    private static final String BUILD = "services.*.build";
    private static final String DEPENDS_ON = "services.*.depends_on";
    private static final String NETWORKS = "services.*.networks";
    private static final String ENV_FILE = "services.*.env_file";
    private static final String VOLUMES = "services.*.volumes";
    private static final String SUBNETS = "networks.*.ipam.config";

    Tree filled(Tree tree) {
        return switch (tree) {
            case Tree.Scalar(Tree.Place place, String text, boolean plain) ->
                new Tree.Scalar(
                        place, place.check(() -> variables.apply(plain && isPair(place) ? typed(text) : text)), plain);
            case Tree.Sequence(Tree.Place place, List<Tree> items) ->
                new Tree.Sequence(
                        place,
                        items.stream()
                                .filter(item -> !(item instanceof Tree.Reset))
                                .map(item -> filled(item instanceof Tree.Replacement tagged ? tagged.value() : item))
                                .toList());
            case Tree.Mapping(Tree.Place place, SequencedMap<String, Tree> entries) -> {
                SequencedMap<String, Tree> filled = new LinkedHashMap<>();
                entries.forEach((key, value) -> filled.put(key, inOneForm(filled(value))));
                yield new Tree.Mapping(place, filled);
            }
            case Tree.Replacement(Tree.Place place, Tree value) ->
                new Tree.Replacement(place, inOneForm(filled(value)));
            case Tree.Nothing _, Tree.Reset _ -> tree;
        };
    }

    private static Tree inOneForm(Tree tree) {
        if (tree instanceof Tree.Mapping hosts
                && HOSTS.contains(rule(tree.place().keys()))) {
            return asHostLines(hosts);
        }
        if (!(tree instanceof Tree.Sequence || tree instanceof Tree.Scalar)) {
            return tree;
        }
        Tree.Place place = tree.place();
        String rule = rule(place.keys());
        List<Tree> items = tree instanceof Tree.Sequence list ? list.items() : List.of(tree);
        if (LISTS.contains(rule)) {
            return new Tree.Sequence(place, items);
        }
        if (rule.equals(BUILD)) {
            return new Tree.Mapping(place, new LinkedHashMap<>(Map.of("context", tree)));
        }
        if (!PAIRS.contains(rule) && !rule.equals(DEPENDS_ON) && !rule.equals(NETWORKS)) {
            return tree;
        }
        SequencedMap<String, Tree> entries = new LinkedHashMap<>();
        for (Tree item : items) {
            if (!(item instanceof Tree.Scalar scalar)) {
                throw item.place().error("it must be a single value, not a list or a mapping");
            }
            Tree.Place at = scalar.place();
            String text = scalar.text();
            String[] parts = PAIRS.contains(rule) ? text.split("=", 2) : new String[] {text};
            if (PAIRS.contains(rule) && !parts[0].matches("\\S+")) {
                throw at.error("it is not KEY=VALUE, with no spaces before the =");
            }
            entries.put(
                    parts[0],
                    parts.length > 1
                            ? new Tree.Scalar(at, parts[1], false)
                            : rule.equals(DEPENDS_ON) ? onceStarted(at) : new Tree.Nothing(at));
        }
        return new Tree.Mapping(place, entries);
    }

    /** A name may have a list of addresses. */
    private static Tree asHostLines(Tree.Mapping hosts) {
        List<Tree> lines = new ArrayList<>();
        hosts.entries()
                .forEach((name, given) -> (given instanceof Tree.Sequence list ? list.items() : List.of(given))
                        .forEach(address -> lines.add(
                                address instanceof Tree.Scalar text
                                        ? new Tree.Scalar(text.place(), name + "=" + text.text(), false)
                                        : address)));
        return new Tree.Sequence(hosts.place(), lines);
    }

    private static Tree onceStarted(Tree.Place place) {
        return new Tree.Mapping(
                place, new LinkedHashMap<>(Map.of("condition", new Tree.Scalar(place, "service_started", false))));
    }

    /** The result has no tags left, so a first file too is merged, with nothing. */
    static Tree merge(Tree earlier, Tree later) {
        String rule = rule(later.place().keys());
        return switch (later) {
            case Tree.Replacement tagged -> alone(tagged.value());
            case Tree.Nothing _ -> COMMANDS.contains(rule) ? later : earlier;
            case Tree.Mapping(Tree.Place place, SequencedMap<String, Tree> entries) -> {
                SequencedMap<String, Tree> merged =
                        new LinkedHashMap<>(earlier instanceof Tree.Mapping mapping ? mapping.entries() : Map.of());
                entries.forEach((key, value) -> {
                    if (value instanceof Tree.Reset) {
                        merged.remove(key);
                    } else {
                        boolean isBarePair = PAIRS.contains(rule) && value instanceof Tree.Nothing;
                        Tree before = isBarePair ? null : merged.get(key);
                        merged.put(key, before == null ? alone(value) : merge(before, value));
                    }
                });
                yield new Tree.Mapping(place, merged);
            }
            case Tree.Sequence(Tree.Place place, List<Tree> items) ->
                new Tree.Sequence(
                        place, joined(rule, earlier instanceof Tree.Sequence list ? list.items() : List.of(), items));
            case Tree.Scalar _, Tree.Reset _ -> later;
        };
    }

    static Tree alone(Tree tree) {
        return merge(new Tree.Nothing(tree.place()), tree);
    }

    private static List<Tree> joined(String rule, List<Tree> earlier, List<Tree> later) {
        if (rule.equals(SUBNETS)) {
            return later.stream()
                    .map(range -> earlier.stream()
                            .filter(before -> textAt(before, "subnet").equals(textAt(range, "subnet")))
                            .findFirst()
                            .map(before -> merge(before, range))
                            .orElseGet(() -> alone(range)))
                    .toList();
        }
        List<Tree> all = Stream.concat(
                        COMMANDS.contains(rule) ? Stream.of() : earlier.stream(),
                        later.stream().map(Merger::alone))
                .toList();
        return switch (rule) {
            case ENV_FILE ->
                lastOfEach(
                        all,
                        item -> textOf(item)
                                .or(() -> textAt(item, "path"))
                                .map(path -> item.place().scope().directory() + "/" + path));
            case VOLUMES -> lastOfEach(all, Merger::targetOf);
            case "services.*.tmpfs" -> lastOfEach(all, item -> textOf(item).map(text -> text.split(":", 2)[0]));
            default ->
                FILES.contains(rule)
                        ? lastOfEach(
                                all,
                                item -> textOf(item)
                                        .or(() -> textAt(item, "target"))
                                        .or(() -> textAt(item, "source")))
                        : all;
        };
    }

    /** In the place of the first. An item with no key is left for its reader to refuse. */
    private static List<Tree> lastOfEach(List<Tree> items, Function<Tree, Optional<String>> key) {
        Map<Object, Tree> unique = new LinkedHashMap<>();
        items.forEach(
                item -> unique.put(key.apply(item).<Object>map(text -> text).orElse(item), item));
        return new ArrayList<>(unique.values());
    }

    private static Optional<String> targetOf(Tree mount) {
        return (mount instanceof Tree.Scalar text
                        ? Optional.of(text.text().replaceFirst("^[^:]*:([^:]*).*", "$1"))
                        : textAt(mount, "target"))
                .map(target -> target.replaceFirst("(?<!/)/++$", ""));
    }

    private static Optional<String> textOf(Tree tree) {
        return tree instanceof Tree.Scalar scalar ? Optional.of(scalar.text()) : Optional.empty();
    }

    private static Optional<String> textAt(Tree tree, String key) {
        return tree instanceof Tree.Mapping mapping && mapping.entries().get(key) instanceof Tree.Scalar value
                ? Optional.of(value.text())
                : Optional.empty();
    }

    /** The keys, with a star for the name of the service or network. */
    private static String rule(List<String> keys) {
        return keys.size() < 3 ? "" : keys.getFirst() + ".*." + String.join(".", keys.subList(2, keys.size()));
    }

    private static boolean isPair(Tree.Place place) {
        return !place.keys().isEmpty()
                && PAIRS.contains(rule(place.keys().subList(0, place.keys().size() - 1)));
    }

    /** Compose takes these for truth values and numbers, and hands on its own spelling of them. */
    private static String typed(String text) {
        if (text.matches("True|TRUE|False|FALSE")) {
            return text.toLowerCase(Locale.ROOT);
        }
        String number = text.matches("[-+]?[.0-9].{0,17}") ? text.replace("_", "") : "";
        if (number.matches("[-+]?0(x\\p{XDigit}+|o?[0-7]+)")) {
            return new BigInteger(number.replaceFirst("0[xo]", ""), number.contains("x") ? 16 : 8).toString();
        }
        return number.matches("[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)")
                ? new BigDecimal(number).stripTrailingZeros().toPlainString()
                : text;
    }
}
