package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A snapshot holds its writable shares, and each clone has a private view of them. */
class CapturedShareTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String START = """
            rm -rf s; mkdir s
            start() { ramet run -d --name a -m 256m -v ./probe:/bin/probe:ro "$@" builtin/busybox sleep 9999 > /dev/null; }
            on() { ramet exec -w /s "$1" sh -ec "$2"; }
            copy() { quietly ramet snapshot create $1 --tag $2 "${@:3}"; quietly ramet clone $2 --name $2; }
            """;

    @BeforeAll
    static void buildProbe() {
        TestImages.probe(HOST);
    }

    @Test
    void aCloneHasTheFolderAsOfTheCutWithItsOpenFilesAndLocks() {
        assertEquals("""
                a: before a
                c: before c
                host: cut a
                clone: cut c
                2 640 7 noted first changed
                locked in the clone
                free on the host
                after a crash, a restart and the snapshot's removal: cut c
                second generation: cut c d, and its source: cut c
                file link locked log single""", HOST.text(START + """
                echo first > s/file; echo old > s/single; start -v ./s:/s -v ./s/single:/single
                on a 'mkfifo /go; : > locked; ln file link; chmod 640 file; chown 7 file; probe set file user.note; echo cut > log'
                ramet exec -d -w /s a sh -c 'exec 3>> log 4> gone 5< gone; rm gone; printf "before " >&4; touch /ready
                    read name < /go; echo $name >&3; echo $name >&4; echo "$name: $(cat <&5)" > /result'
                ramet exec -d a sh -c 'exec probe lock /s/locked > /locker'; eventually on a 'test -e /ready; grep locked /locker'
                quietly ramet snapshot create a --tag c; echo later > s/file; quietly ramet clone c --name c
                for vm in a c; do on $vm "echo $vm > /go"; eventually on $vm 'test -s /result'; on $vm 'cat /result'; done
                echo host: $(cat s/log); echo clone: $(on c 'cat log')
                on c 'echo changed > /single; mkdir made'; eventually on c 'grep changed single'
                on c 'echo $(stat -c "%h %a %u" link) $(probe get link user.note) $(cat link single)'
                on c 'probe try locked || echo locked in the clone'
                on a 'killall probe'; eventually ./probe try s/locked; echo free on the host
                ramet snapshot rm -f c > /dev/null; kill -9 $(daemon_pid); eventually on c 'test -d made'
                mv s kept; quietly ramet stop -t 0 c; quietly ramet start c
                echo "after a crash, a restart and the snapshot's removal:" $(on c 'cat log')
                copy c d; on d 'echo d >> log'; echo second generation: $(on d 'cat log'), and its source: $(on c 'cat log')
                grep -qx old kept/single; echo $(ls kept); rm -r kept
                """));
    }

    @Slow
    @Test
    void aSecondSnapshotStoresOnlyWhatChangedAndACloneOnlyWhatItWrites() {
        assertEquals("same\nsame\nsame", HOST.text(START + """
                stored() { (cd "$RAMET_HOME"; du -ck $(find . -name 'captured-*' -o -name 'data-*') | tail -1 | cut -f1); }
                poke() { on $1 "echo $1 | dd of=large bs=1 seek=$2 conv=notrunc 2> /dev/null"; }
                same() { [ "$(on $1 'md5sum large')" = "$(on $2 'md5sum large')" ]; echo same; }
                head -c 20000000 /dev/urandom > s/large; start -v ./s:/s
                copy a b; same a b; first=$(stored)
                poke a 5000000; copy a c --disk-only; same a c
                poke b 9000000; copy b d; same b d
                [ $first -gt 19000 ]; [ $(($(stored) - first)) -lt 200 ]
                """));
    }

    @Slow
    @Test
    void anExportHoldsTheFilesThatAreLeftAndNoPathOfTheHost() {
        assertEquals("kept\nkept new\nhost", HOST.text(START + """
                echo kept > s/file; head -c 50000 /dev/urandom | base64 -w0 > s/deleted; secret=$(head -c 40 s/deleted); head -c 200000 /dev/urandom > s/other
                ramet run -d --name a -m 256m -v ./s:/s builtin/busybox sleep 9999 > /dev/null
                quietly ramet snapshot create a --tag first; rm s/deleted; quietly ramet snapshot create a --tag second
                grep -qF -- "$secret" "$RAMET_HOME"/snapshots/second/captured-*
                quietly ramet snapshot export second file; quietly ramet snapshot import file --tag back; echo host > s/file
                not grep -qF -- "$secret" "$RAMET_HOME"/snapshots/back/captured-*
                not grep -F "$PWD" "$RAMET_HOME"/snapshots/back/manifest.json
                quietly ramet clone back --name c; on c 'cat file; echo new >> file'
                quietly ramet stop -t 0 c; quietly ramet start c; echo $(on c 'cat file'); cat s/file
                """));
    }

    @Slow
    @Test
    void membersOfACopyShareTheirFolderAndAResetTakesItBack() {
        assertEquals("cut one\ncut one\ncut\nheld\ncut\ncut", HOST.text(START + """
                mkdir s/inner; echo cut > s/inner/file
                cat > compose.yaml <<'END'
                services:
                  writer: {image: builtin/busybox, command: sleep 9999, mem_limit: 256m, volumes: [./s:/s, ./probe:/bin/probe:ro]}
                  peer: {image: builtin/busybox, command: sleep 9999, mem_limit: 256m, volumes: [./s/inner:/s, ./probe:/bin/probe:ro]}
                  reader: {image: builtin/busybox, command: sleep 9999, mem_limit: 256m, volumes: [./s/inner:/s:ro]}
                END
                quietly ramet up --name g; on g-peer 'cat file' > /dev/null; on g-reader 'cat file' > /dev/null
                ramet exec -d g-writer sh -c 'exec probe lock /s/inner/file > /locker'; eventually on g-writer 'grep locked /locker'
                quietly ramet group snapshot g --tag cut; quietly ramet group clone cut --name one; quietly ramet group clone cut --name two
                on one-writer 'echo one >> inner/file'
                for member in peer reader; do eventually on one-$member 'grep one file'; echo $(on one-$member 'cat file'); done
                on two-peer 'cat file; probe try file || echo held'
                quietly ramet group reset one; on one-peer 'cat file'; cat s/inner/file
                for group in one two g; do quietly ramet down -t 0 $group; done; [ -z "$(ls "$RAMET_HOME/views")" ]
                """));
    }

    @Test
    void aPooledCloneHasTheFolderThatIsThereNow() {
        assertEquals("edited\nreplaced\nreplaced", HOST.text(START + """
                echo old > s/file; start -v ./s:/s:ro; on a 'cat file' > /dev/null
                quietly ramet snapshot create a --tag s; quietly ramet pool set s 2
                echo edited > s/file; on $(ramet clone s) 'cat file'
                rm -r s; mkdir s; echo replaced > s/file; on $(ramet clone s) 'cat file'; on $(ramet clone s) 'cat file'
                """));
    }

    @Slow
    @Test
    void aStartupSnapshotIsUsedWhileItsMountsAreUnchangedAndItsRunsWriteTheHost() {
        assertEquals(
                "one copy: 1 start\none copy: 1 start\ntwo copy: 2 start\ntwo new: 3 start", HOST.text(START + """
                mkdir -p config packed; echo one > config/file; echo copy > packed/file
                serve() {
                    quietly ramet run -d --name a -m 256m --startup-snapshot --wait --health-cmd 'test -e /seen' -v ./s:/s -v ./config:/config:ro --disk-dir packed:/packed \\
                        builtin/busybox sh -c 'echo start >> /s/log; cat /config/file /packed/file > /seen; exec sleep 9999'
                    echo $(on a 'cat /seen'): $(uniq -c s/log)
                }
                serve; quietly ramet rm -f -t 0 a
                serve; quietly ramet rm -f -t 0 a; echo two > config/file
                serve; quietly ramet rm -f -t 0 a; echo new > packed/file
                serve; quietly ramet rm -f -t 0 a
                serve | grep -q ' 3 start'; on a 'echo written > late'; grep -q written s/late
                """));
    }

    @Test
    void aLockOnTheHostHoldsWhileNoDaemonRuns() {
        assertEquals("held", HOST.text(START + """
                : > s/locked; start -v ./s:/s
                ramet exec -d a sh -c 'exec probe lock /s/locked > /locker'; eventually on a 'grep locked /locker'
                quietly ramet daemon stop; ./probe try s/locked || echo held
                on a 'cat locked'; not ./probe try s/locked; on a 'killall probe'; eventually ./probe try s/locked
                """));
    }

    @Slow
    @Test
    void noCommitIsLostWhenTheHostAndAGuestUseOneSqliteDatabaseInWalMode() {
        assertEquals("guest 20 host 20 ok", HOST.text(START + """
                cat > s/write.py <<'END'
                import sqlite3, sys, time
                def commit(database, number):
                    while True:
                        try:
                            return database.execute("insert into t values (?, ?)", (sys.argv[1], number))
                        except sqlite3.OperationalError:
                            time.sleep(0.1)
                database = sqlite3.connect("db", isolation_level=None)
                for number in range(20):
                    commit(database, number)
                    open(sys.argv[1] + "-began", "w").close()
                    time.sleep(0.1)
                END
                sqlite() { python3 -c 'import sqlite3, sys; c = sqlite3.connect("s/db"); print(*(v for q in sys.argv[1:] for row in c.execute(q) for v in row))' "$@"; }
                sqlite 'pragma journal_mode = wal' 'create table t (who, n)' > /dev/null
                ramet run --rm -v ./s:/s -w /s -v /usr:/usr:ro -v /lib:/lib:ro -v /lib64:/lib64:ro builtin/busybox /usr/bin/python3 write.py guest & guest=$!
                eventually test -e s/guest-began; (cd s; python3 write.py host); wait $guest
                sqlite 'select who, count(*) from t group by 1 order by 1' 'pragma integrity_check'
                """));
    }

    @Slow
    @Test
    void eachPostgresOfAComposeFileKeepsItsOwnRows() throws IOException {
        assertEquals(
                """
                c-1: c-1 100 cut 100
                c-2: c-2 100 cut 100
                c-3: c-3 100 cut 100
                c-4: c-4 100 cut 100
                g-db: cut 100 g-db 100""",
                HOST.run("""
                mkdir data
                cat > entrypoint <<'END'
                set -e
                if [ "$(id -u)" = 0 ]; then
                    chown -R postgres: "$PGDATA"; chmod 700 "$PGDATA"
                    exec setpriv --reuid postgres --regid postgres --init-groups sh "$0"
                fi
                [ -s "$PGDATA/PG_VERSION" ] || initdb --no-sync --auth=trust --locale=C.UTF-8
                exec postgres -k /tmp
                END
                cat > compose.yaml <<'END'
                services:
                  db:
                    image: %s
                    user: root
                    entrypoint: [sh, /entrypoint]
                    environment: {PGUSER: postgres, EDITION: "${EDITION}"}
                    volumes: [./data:/data, ./entrypoint:/entrypoint:ro]
                    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1], start_period: 20m}
                END
                sql() { ramet exec $1 psql -qAtF ' ' -c "$2"; }
                write() { seq 100 | sed "s/.*/insert into t values ('$2', &);/" | ramet exec -i $1 psql -q -v ON_ERROR_STOP=1; }
                EDITION=1 quietly ramet up --name g --wait; sql g-db 'create table t (who text, n int, primary key (who, n))'; write g-db cut
                EDITION=2 quietly ramet up --name g --wait; [ $(ramet exec g-db printenv EDITION) = 2 ]
                quietly ramet snapshot create g-db --tag s; quietly ramet clone s --count 4 --name c
                for vm in c-{1..4} g-db; do write $vm $vm; done
                quietly ramet kill c-1; quietly ramet stop g-db; eventually ramet start c-1; quietly ramet start g-db
                for vm in c-{1..4} g-db; do
                    eventually sql $vm 'select 1'
                    echo $vm: $(sql $vm 'select who, count(*) from t group by 1 order by who collate "C"')
                    ramet exec $vm pg_amcheck --install-missing --heapallindexed postgres
                done
                quietly ramet rm -f -t 0 c-{1..4}; quietly ramet down -t 0 g
                """.formatted(TestImages.postgres()), Duration.ofMinutes(15))
                        .text());
    }
}
