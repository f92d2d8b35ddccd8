package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.support.RawText;
import dev.ramet.support.TextFiles;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** One YAML file: its nodes, its variables, and the keys in it that nothing has read. */
final class Document {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 40;
    /** Aliases can make a small file stand for a huge one. */
    private static final int MAX_VALUES = 200_000;

    private static final int SHOWN_KEYS = 20;

    private final String name;
    private final Interpolation variables;
    private final SortedMap<Integer, Set<String>> unsupported = new TreeMap<>();
    private int values;

    Document(String name, Interpolation variables) {
        this.name = name;
        this.variables = variables;
    }

    Value read(Path file) {
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(1000);
        String text = TextFiles.read(file, MAX_BYTES);
        try {
            Node root = new Yaml(options).compose(new StringReader(text));
            if (root == null) {
                throw new RametException(name + " is empty");
            }
            requireShallow(root, 0);
            return new Value(this, "", 1, root);
        } catch (MarkedYAMLException e) {
            throw new RametException(
                    RawText.tame(
                            "%s, line %d: %s".formatted(name, e.getProblemMark().getLine() + 1, e.getProblem())),
                    e);
        } catch (YAMLException e) {
            throw new RametException(RawText.tame(name + " cannot be read as YAML: " + e.getMessage()), e);
        }
    }

    static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    String name() {
        return name;
    }

    String interpolate(String text) {
        return variables.apply(text);
    }

    /** Reading makes several values for each node. */
    void count() {
        if (++values > 10 * MAX_VALUES) {
            throw tooLarge();
        }
    }

    void unsupported(int line, String message) {
        unsupported.computeIfAbsent(line, _ -> new TreeSet<>()).add(message);
    }

    void refuseUnsupported() {
        if (!unsupported.isEmpty()) {
            throw new RametException(unsupported.values().stream()
                    .flatMap(Set::stream)
                    .limit(SHOWN_KEYS)
                    .map(RawText::tame)
                    .collect(Collectors.joining("\n")));
        }
    }

    /** With aliases followed, which also finds one that contains itself. */
    private void requireShallow(Node node, int depth) {
        if (depth > MAX_DEPTH) {
            throw new RametException(
                    "%s, line %d: it is nested more than %d deep".formatted(name, lineOf(node), MAX_DEPTH));
        }
        if (++values > MAX_VALUES) {
            throw tooLarge();
        }
        if (node instanceof SequenceNode list) {
            list.getValue().forEach(item -> requireShallow(item, depth + 1));
        } else if (node instanceof MappingNode mapping) {
            mapping.getValue().forEach(pair -> requireShallow(pair.getValueNode(), depth + 1));
        }
    }

    private RametException tooLarge() {
        return new RametException(name + " has more than " + MAX_VALUES + " values, with its aliases written out");
    }
}
