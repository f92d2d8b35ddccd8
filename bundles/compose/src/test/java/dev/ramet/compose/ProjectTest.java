package dev.ramet.compose;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.VmSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files make a project, what it is named, and how the files combine. */
class ProjectTest {
    private static final ProjectOptions USUAL = new ProjectOptions(List.of(), null, List.of(), null);

    @TempDir
    Path top;

    private void write(String path, String text) throws IOException {
        Path file = top.resolve("_My.Shop").resolve(path);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private ComposeFile read(String from, String variables, ProjectOptions options) throws IOException {
        Map<String, String> environment =
                words(variables).collect(Collectors.toMap(pair -> pair.split("=")[0], pair -> pair.split("=", 2)[1]));
        Path folder = Files.createDirectories(top.resolve("_My.Shop").resolve(from));
        return new ComposeFile(options, new Caller(folder, environment, Progress.SILENT));
    }

    private static Stream<String> words(String text) {
        return Stream.of(text.split(" ")).filter(word -> !word.isEmpty());
    }

    /** Each file adds a variable of its own name. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        docker-compose.yaml docker-compose.yml      | ''  | ''      | ''  | docker-compose.yml
        compose.yaml compose.override.yaml          | ''  | ''      | ''  | compose.yaml compose.override.yaml
        compose.yml docker-compose.override.yml     | a/b | ''      | ''  | compose.yml docker-compose.override.yml
        compose.yaml compose.override.yaml compose.override.yml | '' | '' | '' | compose.yaml compose.override.yml
        compose.yaml compose.override.yaml          | ''  | compose.yaml | '' | compose.yaml
        compose.yaml compose.override.yaml x y      | ''  | ''      | COMPOSE_FILE=y:x | y x
        x y                                         | ''  | ''      | COMPOSE_FILE=x,y COMPOSE_PATH_SEPARATOR=, | x y
        x y z                                       | ''  | z x     | COMPOSE_FILE=y | z x
        """)
    void findsTheFilesThatComposeFinds(String present, String from, String named, String variables, String used)
            throws IOException {
        for (String name : words(present).toList()) {
            write(name, "services: {a: {image: a, environment: [" + name + "=]}}");
        }
        ComposeFile file = read(
                from, variables, new ProjectOptions(words(named).map(Path::of).toList(), null, List.of(), null));
        assertEquals(
                words(used).map(name -> name + "=").toList(),
                first(file).workload().process().environment());
        assertEquals("myshop", file.name());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''               | ''                         | ''                          |       | myshop
        name: My.App     | ''                         | ''                          |       | myapp
        name: app-$N     | N=1                        | ''                          |       | app-1
        name: app        | COMPOSE_PROJECT_NAME=filed | ''                          |       | filed
        name: app        | COMPOSE_PROJECT_NAME=filed | COMPOSE_PROJECT_NAME=set    |       | set
        name: app        | COMPOSE_PROJECT_NAME=filed | COMPOSE_PROJECT_NAME=       |       | app
        name: app        | COMPOSE_PROJECT_NAME=filed | COMPOSE_DISABLE_ENV_FILE=1  |       | app
        name: app        | COMPOSE_PROJECT_NAME=filed | COMPOSE_ENV_FILES=one,two   |       | one-two
        name: app        | COMPOSE_FILE=sub/other.yml | ''                          |       | below
        name: app        | COMPOSE_PROJECT_NAME=filed | COMPOSE_PROJECT_NAME=set    | given | given
        """)
    void namesItAsComposeDoes(String key, String dotEnv, String variables, String given, String name)
            throws IOException {
        String services = "\nservices: {a: {image: $COMPOSE_PROJECT_NAME}}";
        write("compose.yaml", key + services);
        write("sub/other.yml", services);
        write("sub/.env", "COMPOSE_PROJECT_NAME=below");
        write(".env", dotEnv);
        write("one", "COMPOSE_PROJECT_NAME=one");
        write("two", "COMPOSE_PROJECT_NAME=$COMPOSE_PROJECT_NAME-two");
        ComposeFile file = read("", variables, new ProjectOptions(List.of(), null, List.of(), given));
        assertEquals(List.of(name, name), List.of(file.name(), first(file).image()));
    }

    @Test
    void anOverrideIsMergedKeyByKey() throws IOException {
        write("compose.yaml", """
        services:
          web:
            image: old
            user: kept
            command: [serve, old]
            entrypoint: [gone]
            environment: {A: 1, B: 1, C: 1}
            ports: ["80:80", "81:81"]
            cap_add: [NET_ADMIN]
            volumes: [./old:/site, ./logs:/logs]
            depends_on: {db: {condition: service_healthy}}
            networks: [back]
            healthcheck: {test: [CMD, old], interval: 1s}
          db: {image: db, ports: ["5432:5432"], labels: {a: b}}
          debug: {image: debug}
        networks: {back: , front: }
        """);
        write("compose.override.yaml", """
        services:
          web:
            image: new
            user:
            command: [new]
            entrypoint: null
            environment: {B: 2, C: !reset null}
            ports: ["81:81", "82:82"]
            cap_add: !override [SYS_TIME]
            volumes: [{type: bind, source: ., target: /site}]
            depends_on: [db]
            networks: {front: {aliases: [www]}}
            healthcheck: {test: [CMD, new]}
          db: {ports: !reset [], labels: [c=d]}
          debug: !reset null
        ---
        services: {web: {environment: [D=3]}}
        """);
        GroupSpec group = read("", "", USUAL).group("shop");
        assertEquals(
                List.of("web", "db"),
                group.services().stream().map(GroupSpec.Service::name).toList());
        VmSpec web = group.services().getFirst().vm();
        VmSpec db = group.services().getLast().vm();
        assertEquals(
                "new kept [new] null [A=1, B=2, D=3] [SYS_TIME] [www@front]",
                "%s %s %s %s %s %s %s"
                        .formatted(
                                web.image(),
                                web.workload().process().user(),
                                web.workload().process().arguments(),
                                web.workload().entrypoint(),
                                web.workload().process().environment(),
                                web.security().capabilities(),
                                web.network().aliases()));
        assertEquals(
                List.of(80, 81, 82),
                web.ports().stream().map(port -> port.guestPort()).toList());
        assertEquals(
                List.of("_My.Shop /site", "logs /logs"),
                web.mounts().stream()
                        .map(mount -> Path.of(mount.source()).getFileName() + " " + mount.target())
                        .toList());
        assertEquals(2, web.network().joins().size());
        assertEquals(
                Map.of("db", GroupSpec.Condition.STARTED),
                group.services().getFirst().dependsOn());
        assertEquals(
                new HealthSpec(
                        HealthSpec.Kind.COMMAND,
                        List.of("new"),
                        Duration.ofSeconds(1),
                        Duration.ZERO,
                        Duration.ZERO,
                        Duration.ZERO,
                        0),
                web.workload().health());
        assertEquals(List.of(), db.ports());
        assertEquals(Map.of("a", "b", "c", "d"), db.labels());
    }

    @Test
    void aVariableFileSeesTheServicesVariablesAndTheFilesBeforeIt() throws IOException {
        write("compose.yaml", """
        services:
          a: {image: a, env_file: [a, b], environment: {OWN: own, MODE: 0750, ON: True, V: 1.10, Q: "1.10", S: !!str 010}}
        """);
        write("a", "U=bob\nOWN=loses\nOUTER=filed\nTAB=a\t#b\nESCAPED=\"\\0101\\\\n\\\"\"\nRAW='\\\\'\n");
        write("b", "URL=pg://${U}@db\nSEEN=$OWN $OUTER\n");
        assertEquals(
                List.of(
                        "U=bob",
                        "OWN=own",
                        "OUTER=filed",
                        "TAB=a\t#b",
                        "ESCAPED=A\\n\"",
                        "RAW=\\\\",
                        "URL=pg://bob@db",
                        "SEEN=own outer",
                        "MODE=488",
                        "ON=true",
                        "V=1.1",
                        "Q=1.10",
                        "S=010"),
                first(read("", "OUTER=outer", USUAL)).workload().process().environment());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        COMPOSE_PROJECT_NAME=Shop | may have only small letters
        COMPOSE_FILE=absent.yaml  | absent.yaml does not exist
        COMPOSE_FILE=-            | standard input
        COMPOSE_ENV_FILES=absent  | absent does not exist
        ''                        | compose.override.yaml, line 2: services.a.pid is not supported
        """)
    void whatCannotBeHonouredIsRefused(String variables, String cause) throws IOException {
        write("compose.yaml", "services: {a: {image: a}}");
        write("compose.override.yaml", "services:\n  a: {pid: host}");
        String message = assertThrows(RametException.class, () -> first(read("", variables, USUAL)))
                .getMessage();
        assertTrue(message.contains(cause), message);
    }

    private static VmSpec first(ComposeFile file) {
        return file.group("shop").services().getFirst().vm();
    }
}
