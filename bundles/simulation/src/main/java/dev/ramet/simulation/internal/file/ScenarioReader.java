package dev.ramet.simulation.internal.file;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.StandIn;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.compose.Value;
import dev.ramet.support.Json;
import dev.ramet.support.syntax.Quantities;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code x-ramet-sim}, and checks it against the file's services and the registered fault families. */
final class ScenarioReader {
    private static final int MAX_OPERATIONS = 100_000;
    /** As much as a history can hold. A plan has every operation's value, so a short file could otherwise fill the heap. */
    private static final int MAX_VALUE_CHARACTERS = 32 << 20;

    private static final int MAX_FAULTS = 200;
    private static final int HTTP_PORT = 80;
    private static final int HTTPS_PORT = 443;
    private static final int MAX_ROUTES = 500;
    private static final int MAX_DRIVERS = 64;
    private static final long LONGEST_MS = Duration.ofDays(1).toMillis();
    private static final Pattern ROUTE = Pattern.compile("(\\*|[A-Za-z]+) +(/[^ *?]*\\*?)");

    private final GroupSpec group;
    private final List<FaultFamily> families;
    /** Those that still run when the snapshot is taken. */
    private final List<String> services;

    private long valueCharacters;

    ScenarioReader(GroupSpec group, List<FaultFamily> families) {
        this.group = group;
        this.families = families;
        services = group.services().stream()
                .map(GroupSpec.Service::name)
                .filter(name -> group.services().stream()
                        .noneMatch(other -> other.dependsOn().get(name) == GroupSpec.Condition.COMPLETED))
                .toList();
    }

    Scenario read(Value section) {
        if (!section.isPresent()) {
            throw section.error("the file has no such section, and so describes no simulation");
        }
        Value listed = section.get("drivers");
        if (listed.entries().size() > MAX_DRIVERS) {
            throw listed.error("there are at most " + MAX_DRIVERS);
        }
        List<Scenario.Workload> drivers = listed.entries().entrySet().stream()
                .map(entry -> driver(
                        entry.getKey(),
                        entry.getValue(),
                        MAX_OPERATIONS / listed.entries().size()))
                .toList();
        Scenario scenario = new Scenario(
                time(section.get("duration"), 10),
                time(section.get("recovery"), 120),
                setup(section.get("setup")),
                drivers,
                checks(section.get("checks")),
                world(section.get("world")),
                faults(section.get("faults"), drivers),
                machine(section.get("exact")));
        section.noOtherKeys();
        return scenario;
    }

    private static Scenario.Machine machine(Value section) {
        long memory = size(section.get("memory"), 0, Lockstepping.MIN_MEMORY_MIB);
        long disk = size(section.get("disk"), 2048, 32);
        section.noOtherKeys();
        return new Scenario.Machine((int) memory, disk << 20);
    }

    private static long size(Value value, long usualMib, long leastMib) {
        long mib = value.optional(text -> Quantities.bytes(text) >> 20).orElse(usualMib);
        if (value.isPresent() && (mib < leastMib || mib > 1 << 20)) {
            throw value.error("it must be from " + leastMib + "m to 1t");
        }
        return mib;
    }

    private Scenario.Step check(String name, Value value) {
        Value builtIn = value.get("builtin");
        if (builtIn.isPresent() && !builtIn.text().equalsIgnoreCase("linearizable")) {
            throw builtIn.error("the one built-in check is linearizable");
        }
        return builtIn.isPresent()
                ? new Scenario.Step(name, new Scenario.Code.Linearizable(), time(value.get("timeout"), 60))
                : step(name, value, 60);
    }

    private static Duration time(Value value, int usualSeconds) {
        Duration time = value.durationOr(Duration.ofSeconds(usualSeconds));
        if (time.toMillis() < 1 || time.toMillis() > LONGEST_MS) {
            throw value.error("it must be from 1ms to 24h");
        }
        return time;
    }

    private List<Scenario.Step> setup(Value listed) {
        List<Scenario.Step> steps = new ArrayList<>();
        for (Value item : listed.items()) {
            steps.add(new Scenario.Step("step " + (steps.size() + 1), command(item), time(item.get("timeout"), 600)));
            item.noOtherKeys();
        }
        return steps;
    }

    private Scenario.Step step(String name, Value value, int usualSeconds) {
        Value java = value.get("java");
        if (java.isPresent() == value.get("command").isPresent()) {
            throw value.error("it needs either command or java");
        }
        return new Scenario.Step(
                name,
                java.isPresent() ? new Scenario.Code.Java(java.text()) : command(value),
                time(value.get("timeout"), usualSeconds));
    }

    /** A line is for the shell, as in a health check. */
    private Scenario.Code command(Value value) {
        Value command = value.get("command");
        List<String> arguments = command.isList() ? command.texts() : List.of("/bin/sh", "-c", command.text());
        if (arguments.isEmpty()) {
            throw command.error("it is empty");
        }
        return new Scenario.Code.Command(
                value.get("service").optional(this::service).orElse(null), arguments);
    }

    private String service(String name) {
        if (!services.contains(name)) {
            throw RametException.invalid(
                    "%s is none of the services that keep running: %s".formatted(name, String.join(", ", services)));
        }
        return name;
    }

    private Scenario.Workload driver(String name, Value value, int mostOperations) {
        Scenario.Step step = step(name, value, 10);
        Bounds count = Bounds.read(value.get("count"), FaultFamily.Unit.NUMBER, new Bounds(20, 20))
                .within(0, mostOperations, value.get("count"));
        List<Scenario.Weighted<Scenario.OperationKind>> kinds = new ArrayList<>();
        value.get("operations").entries().forEach((operation, kind) -> {
            SequencedMap<String, Function<Dice, JsonNode>> fields = new LinkedHashMap<>();
            kind.get("value").entries().forEach((field, source) -> fields.put(field, field(source)));
            kinds.add(weighted(new Scenario.OperationKind(operation, fields), kind));
        });
        valueCharacters += count.most()
                * value.get("operations").entries().values().stream()
                        .mapToLong(kind -> longestValue(kind.get("value")))
                        .max()
                        .orElse(0);
        if (valueCharacters > MAX_VALUE_CHARACTERS) {
            throw value.error(
                    "the values of a seed's operations can come to over 32 MiB; lower the count, or shorten them");
        }
        if (kinds.isEmpty() && step.code() instanceof Scenario.Code.Java) {
            throw value.error("a Java driver needs operations");
        }
        value.noOtherKeys();
        return new Scenario.Workload(step, count, kinds);
    }

    private static long longestValue(Value fields) {
        long characters = 0;
        for (Map.Entry<String, Value> field : fields.entries().entrySet()) {
            List<Value> choices = field.getValue().isList() ? field.getValue().items() : List.of(field.getValue());
            characters += ('"' + field.getKey() + "\":,").length()
                    + choices.stream()
                            .mapToInt(choice -> choice.json().toString().length())
                            .max()
                            .orElse(0);
        }
        return characters;
    }

    private static Function<Dice, JsonNode> field(Value source) {
        if (source.isPresent()
                && !source.isList()
                && !source.isMapping()
                && source.text().matches("-?[0-9]+\\.\\.-?[0-9]+")) {
            Bounds range = Bounds.read(source, FaultFamily.Unit.NUMBER, new Bounds(0, 0));
            return dice -> Json.MAPPER.getNodeFactory().numberNode(dice.roll(range));
        }
        List<JsonNode> choices =
                source.isList() ? source.items().stream().map(Value::json).toList() : List.of(source.json());
        if (choices.isEmpty()) {
            throw source.error("there is nothing to choose from");
        }
        return dice -> dice.pick(choices);
    }

    /** The last thing that is read of the value. */
    private static <T> Scenario.Weighted<T> weighted(T choice, Value value) {
        int weight = value.get("weight").numberOr(1, 1, 1_000_000);
        value.noOtherKeys();
        return new Scenario.Weighted<>(choice, weight);
    }

    private Map<Scenario.Phase, List<Scenario.Step>> checks(Value section) {
        Map<Scenario.Phase, List<Scenario.Step>> checks = new EnumMap<>(Scenario.Phase.class);
        for (Scenario.Phase phase : Scenario.Phase.values()) {
            List<Scenario.Step> steps = new ArrayList<>();
            section.get(phase.name().toLowerCase(Locale.ROOT)).entries().forEach((name, value) -> {
                steps.add(check(name, value));
                value.noOtherKeys();
            });
            checks.put(phase, steps);
        }
        section.noOtherKeys();
        return checks;
    }

    private static List<Scenario.Route> world(Value section) {
        List<Scenario.Route> routes = new ArrayList<>();
        section.entries().forEach((address, host) -> {
            Destination named = host.check(() -> Destination.parse(address.replaceFirst("^https?://", "")));
            boolean https =
                    address.startsWith("https://") || (named.port() == HTTPS_PORT && !address.startsWith("http://"));
            int port = named.port() != 0 ? named.port() : https ? HTTPS_PORT : HTTP_PORT;
            if (routes.stream().anyMatch(route -> route.port() == port && route.https() != https)) {
                throw host.error("another host has the port %d for %s, and a port has one protocol for all hosts"
                        .formatted(port, https ? "plain HTTP" : "HTTPS"));
            }
            StandIn standIn = host.check(() -> new StandIn(named.target(), port, 1));
            if (host.entries().isEmpty()) {
                throw host.error("it needs a route, such as \"GET /*\"");
            }
            host.entries().forEach((pattern, replies) -> {
                Matcher parts = ROUTE.matcher(pattern);
                if (!parts.matches() || replies.items().isEmpty()) {
                    throw replies.error(
                            "a route is a method and a path, such as \"GET /rates/*\", with one or more replies");
                }
                routes.add(new Scenario.Route(
                        standIn.host(),
                        standIn.port(),
                        https,
                        parts.group(1).toUpperCase(Locale.ROOT),
                        parts.group(2),
                        replies.items().stream().map(ScenarioReader::reply).toList()));
            });
        });
        if (routes.size() > MAX_ROUTES) {
            throw section.error("there are at most " + MAX_ROUTES + " routes");
        }
        return routes;
    }

    private static Scenario.Weighted<Scenario.Reply> reply(Value value) {
        Value body = value.get("body");
        boolean isJson = body.isMapping() || body.isList();
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.put("Content-Type", isJson ? "application/json" : "text/plain; charset=utf-8");
        value.get("headers").entries().forEach((name, header) -> {
            if (!name.matches("[A-Za-z0-9_-]+") || !header.text().matches("[ -~]*")) {
                throw header.error("a header is a name and one line of ASCII");
            }
            headers.put(name, header.text());
        });
        return weighted(
                new Scenario.Reply(
                        value.get("status").numberOr(200, 200, 599),
                        headers,
                        isJson ? body.json().toString() : body.textOr(""),
                        Bounds.read(value.get("delay"), FaultFamily.Unit.MILLISECONDS, new Bounds(0, 0))
                                .within(0, LONGEST_MS, value.get("delay")),
                        value.get("hang_up").flagOr(false)),
                value);
    }

    private Scenario.Faults faults(Value section, List<Scenario.Workload> drivers) {
        Bounds count = Bounds.read(section.get("count"), FaultFamily.Unit.NUMBER, new Bounds(1, 4))
                .within(0, MAX_FAULTS, section.get("count"));
        Bounds length = length(section, new Bounds(500, 3000));
        Set<String> driving = drivers.stream()
                .flatMap(driver -> driver.step().service().stream())
                .collect(Collectors.toSet());
        List<Scenario.Weighted<Scenario.Family>> allowed = new ArrayList<>();
        section.get("families").entries().forEach((name, value) -> {
            FaultFamily family = families.stream()
                    .filter(one -> one.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> value.error("no running bundle has this family; there are "
                            + families.stream().map(FaultFamily::name).sorted().collect(Collectors.joining(", "))));
            SortedMap<String, Bounds> parameters = new TreeMap<>();
            family.parameters()
                    .forEach((key, usual) -> parameters.put(
                            key, Bounds.read(value.get(key), usual.unit(), new Bounds(usual.least(), usual.most()))));
            allowed.add(weighted(
                    new Scenario.Family(
                            name,
                            targets(value.get("targets"), family.scope(), driving),
                            length(value, length),
                            parameters),
                    value));
        });
        section.noOtherKeys();
        return new Scenario.Faults(count, allowed);
    }

    private static Bounds length(Value parent, Bounds usual) {
        return Bounds.read(parent.get("length"), FaultFamily.Unit.MILLISECONDS, usual)
                .within(0, LONGEST_MS, parent.get("length"));
    }

    private List<Scenario.Target> targets(Value listed, FaultFamily.Scope scope, Set<String> driving) {
        List<Scenario.Target> targets;
        if (listed.isPresent()) {
            targets = listed.items().stream()
                    .map(item -> item.as(text -> target(text, scope, driving)))
                    .toList();
        } else if (scope == FaultFamily.Scope.SERVICE) {
            targets = services.stream()
                    .filter(name -> !driving.contains(name))
                    .map(name -> new Scenario.Target(name, null))
                    .toList();
        } else {
            targets = group.services().stream()
                    .filter(service -> services.contains(service.name()))
                    .flatMap(service -> services.stream()
                            .filter(other -> service.dependsOn().containsKey(other) && meet(service.name(), other))
                            .map(other -> new Scenario.Target(service.name(), other)))
                    .toList();
        }
        if (targets.isEmpty()) {
            throw listed.error("there is nothing to strike; "
                    + (scope == FaultFamily.Scope.EDGE
                            ? "add depends_on, or name edges such as api>db"
                            : "every service runs a driver"));
        }
        return targets;
    }

    private Scenario.Target target(String text, FaultFamily.Scope scope, Set<String> driving) {
        List<String> ends = Stream.of(text.split("-?>", -1))
                .map(end -> service(end.strip()))
                .toList();
        if (scope == FaultFamily.Scope.SERVICE) {
            if (ends.size() != 1 || driving.contains(ends.getFirst())) {
                throw RametException.invalid("this family strikes one service, in which no driver runs");
            }
            return new Scenario.Target(ends.getFirst(), null);
        }
        if (ends.size() != 2 || !meet(ends.getFirst(), ends.getLast())) {
            throw RametException.invalid(
                    "this family strikes an edge, such as api>db, between two services on one network");
        }
        return new Scenario.Target(ends.getFirst(), ends.getLast());
    }

    private boolean meet(String one, String other) {
        return !one.equals(other) && !Collections.disjoint(networksOf(one), networksOf(other));
    }

    private List<String> networksOf(String name) {
        return group.services().stream()
                .filter(service -> service.name().equals(name))
                .flatMap(service -> service.vm().network().joins().stream())
                .map(NetworkSpec.Join::network)
                .toList();
    }
}
