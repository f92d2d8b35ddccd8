package dev.ramet.image.store.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.image.Image;
import dev.ramet.image.store.internal.merge.LayerMerger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Compares the merge of random layers with a model that applies each layer's whiteouts first, to a flat map. */
class MergeModelTest extends StoreFixture {
    private static final String IMPLIED = "/755";

    @Test
    void agreesWithTheModel() throws IOException {
        for (int seed = 0; seed < 80; seed++) {
            Random random = new Random(seed);
            Map<String, String> model = new TreeMap<>();
            TestLayer[] layers = new TestLayer[1 + random.nextInt(4)];
            for (int i = 0; i < layers.length; i++) {
                layers[i] = randomLayer(random, model);
            }
            Contents contents = merge(layers);
            assertEquals(model, contents.summary, "seed " + seed);
            // Each file's content is unique, so names with the same content must be one file.
            Map<String, String> firstByContent = new HashMap<>();
            for (String path : contents.firstName.keySet()) {
                if (!model.get(path).startsWith("/")) {
                    String first = contents.firstName.get(path);
                    assertEquals(firstByContent.computeIfAbsent(model.get(path), _ -> first), first, "seed " + seed);
                }
            }
        }
    }

    /** Each layer is stored as an image before the next is put on it, and so gets a tier unless it links to a lower file. */
    @Test
    void aStackOfTiersAgreesWithTheModel() throws IOException {
        TestLayer base = new TestLayer().file("large", "x".repeat((int) LayerMerger.SMALLEST_SHARED_BYTES));
        int mostTiers = 0;
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            Map<String, String> model = new TreeMap<>();
            List<TestLayer> layers = new ArrayList<>(List.of(base));
            store.resolve(layout(base), caller);
            while (layers.size() <= Image.MAX_TIERS + 1) {
                layers.add(randomLayer(random, model));
                Image image = store.resolve(layout(layers.toArray(TestLayer[]::new)), caller);
                Map<String, String> found = new Contents(image).summary;
                assertEquals(
                        LayerMerger.SMALLEST_SHARED_BYTES, found.remove("large").length());
                assertEquals(model, found, "seed " + seed);
                mostTiers = Math.max(mostTiers, image.tiers().size());
            }
            store.list().forEach(image -> store.remove(image.id()));
        }
        assertEquals(Image.MAX_TIERS, mostTiers);
    }

    private interface Step {
        void addTo(TestLayer layer) throws IOException;
    }

    private static TestLayer randomLayer(Random random, Map<String, String> model) throws IOException {
        List<String> whiteouts = new ArrayList<>();
        for (int count = random.nextInt(3); count > 0; count--) {
            String path = randomPath(random);
            removeBelow(model, path);
            if (random.nextBoolean()) {
                whiteouts.add(path + "/.wh..wh..opq");
            } else {
                model.remove(path);
                whiteouts.add(path.replaceFirst("[^/]+$", ".wh.$0"));
            }
        }
        List<Step> steps = new ArrayList<>();
        for (int count = random.nextInt(12); count > 0; count--) {
            steps.add(randomEntry(random, model));
        }
        for (String whiteout : whiteouts) {
            steps.add(random.nextInt(steps.size() + 1), layer -> layer.file(whiteout, ""));
        }
        TestLayer layer = new TestLayer();
        for (Step step : steps) {
            step.addTo(layer);
        }
        return layer;
    }

    private static Step randomEntry(Random random, Map<String, String> model) {
        String path = randomPath(random);
        String other = randomPath(random);
        if (!model.getOrDefault(other, IMPLIED).startsWith("/")) {
            write(model, path, model.get(other));
            return layer -> layer.hardLink(path, other);
        }
        if (random.nextInt(3) == 0) {
            int mode = random.nextInt(010000);
            write(model, path, "/" + Integer.toOctalString(mode));
            return layer -> layer.folder(path, mode);
        }
        String content = "file " + random.nextLong();
        write(model, path, content);
        return layer -> layer.file(path, content);
    }

    private static void write(Map<String, String> model, String path, String value) {
        for (int slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
            model.compute(path.substring(0, slash), (_, old) -> old != null && old.startsWith("/") ? old : IMPLIED);
        }
        if (!value.startsWith("/")) {
            removeBelow(model, path);
        }
        model.put(path, value);
    }

    private static void removeBelow(Map<String, String> model, String path) {
        model.keySet().removeIf(other -> other.startsWith(path + "/"));
    }

    private static String randomPath(Random random) {
        return random.ints(1 + random.nextInt(3), 0, 3)
                .mapToObj(i -> "abc".substring(i, i + 1))
                .collect(Collectors.joining("/"));
    }
}
