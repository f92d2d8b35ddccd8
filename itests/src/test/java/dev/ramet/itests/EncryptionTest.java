package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Encrypted and signed exports of real guests. {@code EnvelopeServiceTest} has the single bytes and the odd key files. */
class EncryptionTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    private static final String KEYS = """
            cd "$(mktemp -dp .)"
            age-keygen -o key 2> /dev/null; age-keygen -o other 2> /dev/null; to=$(age-keygen -y key)
            for name in ada eve; do ssh-keygen -qt ed25519 -N '' -f $name; done; echo ada@example.com $(cat ada.pub) > signers
            demand() { printf '[import]\\nallowed_signers = "%s"\\n' "$PWD/signers" > "$RAMET_HOME/config.toml"; }
            alter() { cp $1 altered; printf altered | dd of=altered bs=1 seek=$(($(stat -c %s $1) / 2)) conv=notrunc status=none; }
            left() { echo left: $(ls -A "$RAMET_HOME/snapshots" | grep -v ^cache-; ls -A "$RAMET_HOME/groups/scratch" 2> /dev/null; ls -A | grep ^.ramet); }
            """;

    private static final String SNAPSHOT = """
            quietly ramet run -d --name source -m 256m builtin/busybox sh -c 'echo in memory > /dev/shm/note; echo ready; sleep 1000'
            eventually logged source ready; quietly ramet snapshot create source --tag s; quietly ramet rm -f -t 0 source
            """;

    private static final String REGISTRY = """
            start_registry; blob() { cat $(find registry -name data -size +2k); }
            """;

    @Test
    void onlyItsRecipientOpensASnapshotAndOnlyFromAKnownSigner() {
        assertEquals("RAMETSNAPSHOT\nleft:\nSigned by ada@example.com\nin memory", HOST.text(KEYS + SNAPSHOT + """
                quietly ramet snapshot export s file --encrypt-to $to --sign-key ada; quietly ramet snapshot rm s
                age -d -i key file > signed; head -1 signed; head -c -16384 signed > plain; alter file; demand
                fails 'not encrypted to any' ramet snapshot import file --identity other
                fails altered ramet snapshot import altered --identity key
                fails 'not signed' ramet snapshot import plain
                : > "$RAMET_HOME/config.toml"; quietly ramet ls
                for slip in s/import/imports/ s/signers\\ =/signer\\ =/; do
                  demand; sed -i "$slip" "$RAMET_HOME/config.toml"; fails 'mend them first' ramet snapshot import plain
                done; demand
                left; ramet snapshot import file --identity <(cat key) 2>&1 | grep -o 'Signed.*'
                ramet snapshot run --snapshot s --exec 'cat /dev/shm/note'
                """));
    }

    @Slow
    @Test
    void aRegistryGetsOnlyCiphertext() {
        assertEquals(
                "age-encryption.org/v1\nRAMETSNAPSHOT\nleft:\nin memory", HOST.text(KEYS + SNAPSHOT + REGISTRY + """
                ssh-keygen -qt rsa -N secret -f locked; echo bob $(cat locked.pub) > bobs
                push() { ramet snapshot push s 127.0.0.1:15000/db:1 --encrypt-to $to --encrypt-to "$(cat eve.pub)" --sign-key locked.pub; }
                fails ssh-add push
                printf '#!/bin/sh\\necho secret' > ask; chmod +x ask; export -f push; export to
                quietly ssh-agent bash -ec 'SSH_ASKPASS=./ask SSH_ASKPASS_REQUIRE=force ssh-add -q locked; push'; quietly ramet snapshot rm s
                blob > layer; head -1 layer; age -d -i eve -o opened layer; head -1 opened
                pull() { ramet snapshot pull 127.0.0.1:15000/db:1 "$@"; }
                fails 'give --identity' pull
                fails 'not encrypted to any' pull --identity other
                age -R locked.pub -o for-locked opened; fails 'needs a passphrase' ramet snapshot import for-locked --identity locked
                fails 'signers does not allow' pull --identity key --allowed-signers signers
                left; quietly pull --identity - --allowed-signers bobs < eve
                ramet snapshot run --snapshot s --exec 'cat /dev/shm/note'
                """));
    }

    @Slow
    @Test
    void aGroupTravelsOnTheSameTerms() {
        assertEquals("PK\nage-encryption.org/v1\nleft:\nof a\nof b", HOST.text(KEYS + REGISTRY + """
                printf '%s\\n' services: '  '{a,b}': {image: builtin/busybox, mem_limit: 128m, command: [sleep, "1000"]}' > compose.yaml
                quietly ramet up --name g; for member in a b; do ramet exec g-$member sh -c "echo of $member > /dev/shm/note"; done
                quietly ramet group snapshot g --tag s; quietly ramet down -t 0 g
                quietly ramet group export s file --encrypt-to $to --sign-key ada; quietly ramet group export s strangers --sign-key eve
                quietly ramet group push s 127.0.0.1:15000/pair:1 --recipients-file <(echo $to) --sign-key ada; quietly ramet snapshot rm s
                age -d -i key -o signed file; head -c 2 signed; echo; blob > layer; head -1 layer; head -c -16384 signed > plain
                sed '0,/"name"/s//"nbme"/' plain > altered; fails damaged ramet group import altered
                demand
                fails 'not encrypted to any' ramet group import file --identity other
                alter file; fails altered ramet group import altered --identity key
                alter signed; fails 'does not match its signature' ramet group import altered
                fails 'does not allow' ramet group import strangers
                fails 'not signed' ramet group import plain
                left
                quietly ramet group import file --identity key; quietly ramet group clone s --name c; ramet exec c-a cat /dev/shm/note
                quietly ramet group pull 127.0.0.1:15000/pair:1 --identity key --tag t; quietly ramet group clone t --name d; ramet exec d-b cat /dev/shm/note
                ramet down -t 0 c d > /dev/null; quietly ramet snapshot rm s t
                """));
    }
}
