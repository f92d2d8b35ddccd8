package dev.ramet.kubernetes.internal.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodeLink;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.kubernetes.internal.directory.Subject;
import dev.ramet.support.Json;
import dev.ramet.support.Parallel;
import dev.ramet.support.Timeouts;
import dev.ramet.support.http.Cursors;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.service.Tenant;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Answers a list from the pages of all the nodes that have anything of its token. Each node orders its items alike and takes the same
 * cursors, so the first items of all their pages are the first of the whole.
 */
record Lists(ClusterView view, NodeLink link) {
    private static final int NODES_AT_ONCE = 32;
    private static final int USUAL_ITEMS = 100;
    private static final Duration TIMEOUT = Timeouts.seconds(20);
    private static final String NEXT_HEADER = "X-Next-Token";

    /** An item, with what it is sorted by, and the cursor of what follows it. */
    private record Item(JsonNode json, String order, String cursor, String key) {}

    void answer(Exchange exchange, Tenant tenant, List<NodePod> nodes) throws IOException {
        Collection<HttpResponse<byte[]>> pages = new ConcurrentLinkedQueue<>();
        Parallel.forEach(nodes, NODES_AT_ONCE, node -> pages.add(fetch(exchange, node)));
        boolean isE2bs = Subject.isE2bs(exchange);
        NavigableMap<String, Item> items = new TreeMap<>();
        boolean hasMore = false;
        for (HttpResponse<byte[]> page : pages) {
            if (page.statusCode() != 200) {
                exchange.reply(page.statusCode(), "application/json", page.body());
                return;
            }
            JsonNode json = Json.MAPPER.readTree(page.body());
            hasMore |= json.hasNonNull("next")
                    || page.headers().firstValue(NEXT_HEADER).isPresent();
            for (JsonNode one : isE2bs ? json : json.path("items")) {
                Item item = isE2bs ? ofE2b(one, tenant) : ofOwn(one, tenant);
                items.put(item.order(), item);
            }
        }
        // A node has accepted these parameters.
        int limit = exchange.query("limit")
                .filter(text -> !text.isEmpty())
                .map(Integer::parseInt)
                .orElse(USUAL_ITEMS);
        boolean isNewestFirst = isE2bs && exchange.query("order").orElse("desc").equals("desc");
        List<Item> shown = (isNewestFirst ? items.descendingMap() : items)
                .values().stream().limit(limit).toList();
        String next = hasMore || items.size() > limit ? shown.getLast().cursor() : null;
        JsonNode array = Json.MAPPER.valueToTree(shown.stream()
                .filter(item -> view.known(item.key()).filter(Entry::isLost).isEmpty())
                .map(Item::json)
                .toList());
        if (isE2bs && next != null) {
            exchange.setHeader(NEXT_HEADER, next);
        }
        JsonNode answer = isE2bs
                ? array
                : Json.MAPPER.createObjectNode().<ObjectNode>set("items", array).put("next", next);
        exchange.reply(200, "application/json", Json.MAPPER.writeValueAsBytes(answer));
    }

    private HttpResponse<byte[]> fetch(Exchange exchange, NodePod node) {
        HttpRequest.Builder request = HttpRequest.newBuilder().timeout(TIMEOUT);
        for (String name : List.of("Authorization", "X-API-Key")) {
            exchange.header(name).ifPresent(value -> request.header(name, value));
        }
        return link.send(node, exchange.path() + "?" + exchange.rawQuery(), request);
    }

    private static Item ofE2b(JsonNode json, Tenant tenant) {
        boolean isSandbox = json.has("sandboxID");
        String id = json.path(isSandbox ? "sandboxID" : "snapshotID").asText();
        long time = Instant.parse(
                        json.path(isSandbox ? "startedAt" : "createdAt").asText())
                .toEpochMilli();
        return new Item(
                json,
                "%019d%s".formatted(time, id),
                time + "." + id,
                (isSandbox ? Holding.Kind.SANDBOX : Holding.Kind.SNAPSHOT).key(tenant.id(), id));
    }

    private static Item ofOwn(JsonNode json, Tenant tenant) {
        String order = Cursors.byAge(
                Instant.parse(json.path("created").asText()), json.path("id").asText());
        Holding.Kind kind = json.has("status") ? Holding.Kind.VM : Holding.Kind.SNAPSHOT;
        return new Item(
                json,
                order,
                Cursors.of(order),
                kind.key(tenant.id(), json.path("name").asText()));
    }
}
