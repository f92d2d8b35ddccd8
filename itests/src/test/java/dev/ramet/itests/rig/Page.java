package dev.ramet.itests.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** A Markdown file. */
public final class Page {
    /** A fenced block, with the words after its opening fence and the nearest heading above it. */
    public record Block(String heading, String info, String text) {}

    private final Node document;

    private Page(Node document) {
        this.document = document;
    }

    public static Page parse(String markdown) {
        return new Page(Parser.builder().build().parse(markdown));
    }

    /** Reads a file, whose path may be relative to the checkout. */
    public static Page read(Path file) {
        try {
            return parse(Files.readString(Checkout.ROOT.resolve(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where its links and images lead. */
    public List<String> links() {
        return within(document)
                .flatMap(node -> switch (node) {
                    case Link link -> Stream.of(link.getDestination());
                    case Image image -> Stream.of(image.getDestination());
                    default -> Stream.<String>empty();
                })
                .toList();
    }

    /** The anchors that GitHub and GitLab give its headings. */
    public List<String> anchors() {
        return within(document)
                .filter(Heading.class::isInstance)
                .map(heading -> words(heading)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N} _-]", "")
                        .replace(' ', '-'))
                .toList();
    }

    public List<Block> blocks() {
        List<Block> blocks = new ArrayList<>();
        String heading = "";
        for (Node node : within(document).toList()) {
            if (node instanceof Heading) {
                heading = words(node);
            } else if (node instanceof FencedCodeBlock block) {
                blocks.add(new Block(heading, block.getInfo(), block.getLiteral()));
            }
        }
        return blocks;
    }

    private static String words(Node heading) {
        return within(heading)
                .map(node -> switch (node) {
                    case Text text -> text.getLiteral();
                    case Code code -> code.getLiteral();
                    default -> "";
                })
                .reduce("", String::concat);
    }

    /** The node and all below it, in the order of the text. */
    private static Stream<Node> within(Node node) {
        return Stream.concat(
                Stream.of(node),
                Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNext)
                        .flatMap(Page::within));
    }
}
