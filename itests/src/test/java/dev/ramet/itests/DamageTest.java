package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored files that were cut short, edited, or written by a later release. */
@Slow
class DamageTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            truncate -s 20 | is damaged
            sed -i 's/"format" : [0-9][0-9]*/"format" : 99/' | upgrade Ramet
            """)
    void aRecordIsNamedAndLeftWhileTheRestWorks(String harm, String cause) {
        assertEquals("6 named\nworks\nuntouched\nbad good", HOST.text("""
                for name in good bad; do
                    quietly ramet run -d --name $name builtin/busybox sleep 999; quietly ramet snapshot create $name --tag $name
                    quietly ramet volume create --size 16m $name; quietly ramet network create $name
                done
                mkdir -p root; echo $RANDOM > root/file; tar cf layer.tar root; rm -rf layout; umoci init --layout layout; umoci new --image layout:1
                umoci raw add-layer --image layout:1 layer.tar; image=$(ramet image pull oci:layout:1); id=$(field bad id)
                echo 'services: {a: {image: builtin/busybox, command: sleep 999}}' > compose.yaml; quietly ramet up -f compose.yaml --name g
                ramet daemon stop; cd "$RAMET_HOME"
                files=(vms/$id/vm.json snapshots/bad/manifest.json volumes/bad/volume.json networks/bad/network.json images/sha256/${image#*:}/image.json groups/g.json)
                chmod u+w ${files[@]}; tar cf ~/whole.tar ${files[@]}; %s ${files[@]}; sha256sum ${files[@]} > ~/sums; cd
                for listing in ls 'snapshot ls' 'volume ls' 'network ls' 'image ls' 'group ls'; do ramet $listing > listed 2> said; [ -z "$(grep -w bad listed)" ]; done
                for file in ${files[@]}; do grep -q "$file.*%2$s" said; done; echo $(grep -c '%2$s' said) named
                fails '%2$s' ramet clone bad; ramet exec $(ramet clone good) true; ramet run --rm -v good:/v --network good builtin/busybox echo works
                ramet daemon stop; cd "$RAMET_HOME"; sha256sum --quiet -c ~/sums; echo untouched; tar xf ~/whole.tar; cd
                echo $(ramet exec bad echo bad) $(ramet exec good echo good); ramet ls 2>&1 > /dev/null
                quietly ramet volume rm good bad; quietly ramet network rm good bad; quietly ramet image rm $image
                """.formatted(harm, cause)));
    }

    @Test
    void aNetworkThatACrashCutShortIsClearedAway() {
        assertEquals("whole", HOST.text("""
                quietly ramet network create whole; ramet daemon stop
                mkdir -p "$RAMET_HOME"/networks/half/members; touch "$RAMET_HOME"/networks/half/.network.json.new
                quietly ramet network ls; ls "$RAMET_HOME"/networks; quietly ramet network rm whole
                """));
    }

    @Test
    void anEditThatLeavesAFileWellFormedIsNamedToo() {
        HOST.text("""
                quietly ramet run -d --name a --cpus 1 -m 512m builtin/busybox sleep 999; id=$(field a id)
                for tag in edited flipped cut; do quietly ramet snapshot create a --tag $tag; done
                ramet daemon stop; cd "$RAMET_HOME"; chmod u+w snapshots/{edited/manifest.json,{flipped,cut}/memory}
                sed -i 's/"cpus" : 1/"cpus" : 2/' vms/$id/vm.json snapshots/edited/manifest.json
                printf edited | dd of=snapshots/flipped/memory bs=1 seek=50000000 conv=notrunc status=none; truncate -s 1M snapshots/cut/memory; cd
                fails 'manifest.json is damaged: it was edited' ramet clone edited; fails 'memory differs from its digest' ramet clone flipped
                fails 'truncated' ramet clone cut; fails 'memory differs' ramet snapshot verify cut
                ramet ls &> said; grep -q 'vm.json is damaged: it was edited' said
                quietly ramet snapshot rm -f edited; rm "$RAMET_HOME/vms/$id/vm.json"; ramet daemon stop; [ -z "$(ramet ls 2>&1 > /dev/null)" ]
                """);
    }
}
