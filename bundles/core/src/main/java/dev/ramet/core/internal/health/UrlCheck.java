package dev.ramet.core.internal.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;

/** Healthy when an HTTP server in the guest answers well. The request goes over the link, so it needs no network. */
final class UrlCheck extends ChannelCheck {
    private static final Pattern GOOD_STATUS = Pattern.compile("HTTP/[0-9.]+ [23][0-9][0-9]\\b");

    private final Agent agent;
    private final URI url;

    UrlCheck(Agent agent, String url, Duration timeout) {
        super(timeout);
        this.agent = agent;
        this.url = parse(url);
    }

    static URI parse(String text) {
        try {
            URI url = new URI(new URI(text).toASCIIString());
            if ("http".equalsIgnoreCase(url.getScheme()) && url.getHost() != null && url.getPort() <= 0xFFFF) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Reported below.
        }
        throw RametException.invalid("\"" + text + "\" is not a health URL; give one like http://localhost:8080/ready");
    }

    @Override
    GuestChannel open() {
        String target = (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
                + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
        String host = url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
        GuestChannel channel = agent.connect(url.getPort() < 0 ? 80 : url.getPort());
        channel.write(
                0, ("GET " + target + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
        return channel;
    }

    @Override
    boolean isEnough(String output) {
        return output.contains("\n");
    }

    @Override
    HealthLog.Probe judge(Instant start, String output, GuestChannel channel) {
        return new HealthLog.Probe(
                start,
                Instant.now(),
                GOOD_STATUS.matcher(output).lookingAt() ? 0 : 1,
                output.lines().findFirst().orElse("no answer from " + url));
    }
}
