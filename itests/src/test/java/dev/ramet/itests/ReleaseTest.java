package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the releases promised: the signatures that their manuals show, their commands and options, and a home that each wrote. */
class ReleaseTest {
    private static final Path RELEASED = Checkout.ROOT.resolve("itests/src/test/resources/released");

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    /** A release adds what it documents, from the list in {@code itests/target/work}. None is ever taken out. */
    private static void assertStillThere(String list, String current) throws IOException {
        Files.writeString(Checkout.WORK.resolve(list), current + "\n");
        Set<String> present = current.lines().collect(Collectors.toSet());
        List<String> released = Files.readAllLines(RELEASED.resolve(list));
        assertTrue(released.size() > 100);
        assertEquals(
                List.of(),
                released.stream().filter(line -> !present.contains(line)).toList());
    }

    @Test
    void everySignatureIsStillThere() throws IOException {
        assertStillThere(
                "signatures.txt", HOST.text("""
                for jar in '%1$s'/sdk/repository/dev/ramet/{api,client,conformance}/*/*.jar; do
                    '%2$s/bin/javap' -protected -cp "$jar" $('%2$s/bin/jar' tf "$jar" | sed -n '/-info\\|[$][0-9]/d; s/[.]class$//p')
                done | sed 's/\\(java[.]lang\\|java[.]util\\|dev[.]ramet\\)[.]//g' | awk '
                    /{$/ { type = ""; if (/^(public|protected)/) { match($0, /(class|interface) [^ <]*/); type = substr($0, RSTART, RLENGTH); print type } }
                    /^  / && type && !/ (toString|hashCode|equals|values|valueOf)[(]/ { print type ":" substr($0, 2) }' | sort -u
                """.formatted(Checkout.INSTALLATION, System.getProperty("java.home"))));
    }

    @Test
    void theApiAndTheSdkAreNamedModules() throws IOException {
        try (Stream<Path> files = Files.walk(Checkout.INSTALLATION.resolve("sdk/repository"))) {
            Path[] jars = files.filter(file ->
                            file.toString().endsWith(".jar") && !file.toString().contains("plugin-archetype"))
                    .toArray(Path[]::new);
            assertEquals(
                    Set.of("dev.ramet.api", "dev.ramet.sdk", "dev.ramet.conformance"),
                    ModuleFinder.of(jars).findAll().stream()
                            .map(ModuleReference::descriptor)
                            .filter(module ->
                                    !module.isAutomatic() && !module.exports().isEmpty())
                            .map(ModuleDescriptor::name)
                            .collect(Collectors.toSet()));
        }
    }

    @Test
    void everyCommandAndOptionIsStillThere() throws IOException {
        assertStillThere("options.txt", HOST.text("""
                ramet --help | sed -n 's/^  \\([a-z]\\+\\( [a-z0-9]\\+\\)\\?\\) .*/\\1/p' | while read -r command; do
                    ramet $command --help < /dev/null | grep -oP '^ {2,6}\\K(-[-\\w]+(, )?)+' | tr -s ', ' '\\n' | sed "s/^/$command /"
                done | sort -u
                """));
    }

    /** The script beside the archives made each, as it was in that release. */
    private static String inTheHomeOf(String release, String script) {
        return HOST.text("""
                rm -rf old; mkdir -m 700 old; tar --xattrs -xf '%s/home-%s.tar.zst' -C old; export RAMET_HOME=$PWD/old
                trap 'ramet pool prune > /dev/null; ramet rm -f -t 0 -a > /dev/null; ramet daemon stop' EXIT
                """.formatted(RELEASED, release) + script);
    }

    @Test
    void whatTheSecondReleaseAddedToAHomeOpensToo() {
        HOST.assumeGvisor();
        assertEquals("""
                gvisor runs: 2, in the volume: 2
                runs: 2, in the volume: 2
                runs: 2, in the volume: 2
                67108864 team api.example guest""", inTheHomeOf("0.2", """
                again() { quietly ramet start $1; quietly ramet wait $1; ramet logs --tail 1 $1; }
                echo $(field sandbox hypervisor) $(again sandbox); again team-member
                quietly ramet snapshot verify packed; vm=$(ramet clone packed); quietly ramet wait $vm; ramet logs $vm
                echo $(ramet volume ls --json | grep -o 67108864) $(ramet group ls -q) $(ramet secret ls | grep -o api.example) $(ramet token ls | grep -ow guest)
                ramet ls 2>&1 > /dev/null
                """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.1", "0.2"})
    void aHomeOfEachReleaseOpensWhole(String release) {
        assertEquals("""
                counter exited 3
                saved disk-only
                tiny:1 data lan
                owner
                runs: 1, in the volume: 1
                runs: 2, in the volume: 2
                runs: 2, in the volume: 2
                staged
                create start exit""", inTheHomeOf(release, """
                echo counter $(field counter status) $(field counter exit_code)
                ramet snapshot verify saved > /dev/null; echo saved $(ramet snapshot inspect saved | grep -o disk-only)
                echo $(ramet image ls | grep -o tiny:1) $(ramet volume ls | grep -ow data) $(ramet network ls | grep -ow lan)
                curl -s --unix-socket "$(docker_socket)" localhost/networks/lan | grep -o owner
                ramet network inspect lan | quietly grep '"owner": "tests"'; [ ! -e old/docker/networks.json ]
                ramet start counter > /dev/null; ramet wait counter > /dev/null; ramet logs counter
                vm=$(ramet clone saved); ramet wait $vm > /dev/null; ramet logs $vm
                ramet cp waiting:/note - | tar xO
                echo $(ramet events --since 2000-01-01T00:00:00Z --stream=false --json | grep -B1 '"counter"' | grep -oP '"kind": "\\K\\w+' | sed -n 1,3p)
                ramet ls 2>&1 > /dev/null
                """));
    }
}
