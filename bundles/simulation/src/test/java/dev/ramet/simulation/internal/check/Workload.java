package dev.ramet.simulation.internal.check;

import static dev.ramet.simulation.internal.report.Histories.json;

import dev.ramet.api.sim.Driver;
import dev.ramet.simulation.internal.report.HistoryEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Clients of one register, whose steps are interleaved at random.
 *
 * @param values how many there are to write
 * @param timeouts the share of operations that end as info
 * @param lies the share of operations that see a random value in place of the register's
 */
record Workload(Random random, int key, int clients, int values, double timeouts, double lies) {
    List<HistoryEntry> run(int operations) {
        List<HistoryEntry> history = new ArrayList<>();
        HistoryEntry[] asked = new HistoryEntry[clients];
        HistoryEntry[] answers = new HistoryEntry[clients];
        String register = "null";
        int invoked = 0;
        while (history.size() < 2 * operations) {
            int client = random.nextInt(clients);
            HistoryEntry open = asked[client];
            if (open == null) {
                if (invoked < operations) {
                    asked[client] = invocation(client, invoked++, register);
                    history.add(asked[client]);
                }
            } else if (answers[client] == null) {
                String seen = random.nextDouble() < lies ? anyValue() : register;
                boolean timesOut = random.nextDouble() < timeouts;
                boolean applies = !open.operation().equals("cas")
                        || open.value().get("from").toString().equals(seen);
                if (applies && !open.operation().equals("read") && !(timesOut && random.nextBoolean())) {
                    register = open.value()
                            .get(open.operation().equals("cas") ? "to" : "value")
                            .toString();
                }
                Driver.Type known = applies ? Driver.Type.OK : Driver.Type.FAIL;
                answers[client] = new HistoryEntry(
                        0, open.driver(), open.id(), timesOut ? Driver.Type.INFO : known, open.operation(), json(seen));
            } else {
                history.add(answers[client]);
                asked[client] = null;
                answers[client] = null;
            }
        }
        return history;
    }

    private HistoryEntry invocation(int client, int id, String register) {
        String name = List.of("read", "write", "cas").get(random.nextInt(3));
        String arguments = switch (name) {
            case "write" -> ", \"value\": " + anyValue();
            case "cas" ->
                ", \"from\": %s, \"to\": %s".formatted(random.nextBoolean() ? register : anyValue(), anyValue());
            default -> "";
        };
        return new HistoryEntry(
                0,
                key + "-" + client,
                json("" + id),
                Driver.Type.INVOKE,
                name,
                json("{\"key\": " + key + arguments + "}"));
    }

    private String anyValue() {
        return "" + random.nextInt(values);
    }
}
