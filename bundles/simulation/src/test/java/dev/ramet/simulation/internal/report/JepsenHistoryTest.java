package dev.ramet.simulation.internal.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import clojure.java.api.Clojure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is written is read back with Clojure's own EDN reader. */
class JepsenHistoryTest {
    @TempDir
    Path folder;

    private List<?> written(String lines) throws IOException {
        RunFolder run = new RunFolder(folder);
        Runs.write(run, RunFolder.HISTORY, Histories.parse(lines));
        run.writeJepsenHistory();
        return (List<?>) Clojure.read("[" + Files.readString(folder.resolve("history.edn")) + "]");
    }

    private static List<?> column(List<?> history, String key) {
        return history.stream()
                .map(line -> ((Map<?, ?>) line).get(Clojure.read(key)))
                .toList();
    }

    @Test
    void aProcessDoesOneThingAtATimeAndIsRetiredAfterAnInfo() throws IOException {
        List<?> history = written("""
                a 1 invoke pay {}
                a 2 invoke pay {}
                a 1 info pay {"error": "timeout"}
                a 2 fail pay null
                b 1 invoke pay {}
                a 3 invoke pay {}
                a 4 invoke pay {}
                """);
        assertEquals(Clojure.read("[0 1 0 1 2 1 3]"), column(history, ":process"));
        assertEquals(Clojure.read("""
                        {:index 2 :time 20000000 :type :info :process 0 :f :pay :value {} :error {:error "timeout"}
                         :driver "a" :id 1}"""), history.get(2));
    }

    @Test
    void transactionsAreMicroOperations() throws IOException {
        assertEquals(Clojure.read("""
                [[[:append 1 2] [:r 1 nil]] [[:append 1 2] [:r 1 [2]]] [[:w "x" 2]] [[:w "x" 2]]
                 [[:r 1 nil]] [[:r 1 nil]] [[:r 1 nil]] 200]"""), column(written("""
                a 1 invoke txn {"ops": [["append", 1, 2], ["r", 1, null]]}
                a 1 ok txn [["append", 1, 2], ["r", 1, [2]]]
                a 2 invoke txn [["w", "x", 2]]
                a 2 ok txn null
                a 3 invoke txn [["r", 1, null]]
                a 3 info txn {"error": "timeout"}
                a 4 invoke txn [["r", 1, null]]
                a 4 ok txn 200
                """), ":value"));
    }

    @Test
    void registersAreInKnossosForm() throws IOException {
        assertEquals(Clojure.read("[3 3 nil 3 [3 4] [3 4] [\"x\" nil] [\"x\" 5]]"), column(written("""
                a 1 invoke write {"value": 3}
                a 1 ok write "OK"
                a 2 invoke read {}
                a 2 ok read 3
                a 3 invoke cas {"from": 3, "to": 4}
                a 3 fail cas false
                a 4 invoke read {"key": "x"}
                a 4 ok read 5
                """), ":value"));
    }

    @Test
    void anyJsonSurvives() throws IOException {
        List<?> history = written("""
                a "i" invoke 2}{/ {"a b": "\\"\\\\\\n\\b\\f\\u0001é😀", "": [1.5e30, true, 99999999999999999999]}""");
        assertEquals(List.of("2}{/"), column(history, ":f"));
        Map<?, ?> value = (Map<?, ?>) column(history, ":value").getFirst();
        assertEquals("\"\\\n\b\f\u0001é😀", value.get("a b"));
        assertEquals(Clojure.read("[1.5e30 true 99999999999999999999N]"), value.get(""));
    }

    @Test
    void anEmptyHistoryIsWrittenAndClearedToo() throws IOException {
        assertEquals(List.of(), written(""));
        new RunFolder(folder).clear();
        assertFalse(Files.exists(folder.resolve("history.edn")));
    }
}
