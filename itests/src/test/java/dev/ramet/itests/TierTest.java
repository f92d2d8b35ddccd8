package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Images that share their lower layers. */
class TierTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    @BeforeAll
    static void makeImages() {
        TestImages.toolbox(HOST);
        HOST.text("""
                mkdir -p large/{swapped,emptied/deep} second/{plain,emptied} third
                head -c 5M /dev/urandom > large/large; touch large/{swapped,emptied/deep}/old large/plain
                touch second/{.wh.large,plain/inside,emptied/.wh..wh..opq,emptied/new}; echo file > second/swapped
                mkdir third/swapped; touch third/swapped/again
                from=latest; for layer in large second third; do
                    tar -C $layer -cf $layer.tar .; umoci raw add-layer --image toolbox:$from --tag $layer $layer.tar; from=$layer
                    quietly ramet pull oci:toolbox:$layer
                done
                """);
    }

    @OnBothEngines
    void aStackShowsWhatItsLayersLeftAndTravels(String engine) {
        Checkout.assumeFullUnless(engine.equals("gvisor"));
        HOST.use(engine);
        assertEquals("""
                3
                emptied/new plain/inside swapped/again 755
                A /made D /plain/inside
                emptied/new swapped/again kept
                emptied/new swapped/again kept""", HOST.text("""
                quietly ramet run -d --name a -v /volume oci:toolbox:third sleep 1000
                find "$RAMET_HOME"/vms/$(field a id) -name 'image*.squashfs' -links +1 | wc -l
                list() { echo $(ramet exec $1 sh -c "find large emptied/ plain swapped -type f 2> /dev/null; $2"); }
                list a 'stat -c %a /'
                ramet exec a sh -c 'rm plain/inside; touch made; echo kept > volume/file'; ramet diff a | grep 'made\\|inside' | xargs
                quietly ramet snapshot create a --tag s; list $(ramet clone s) 'cat volume/file'
                quietly ramet snapshot export s file; quietly ramet snapshot import file --tag far; list $(ramet clone far) 'cat volume/file'
                quietly ramet rm -f -t 0 -v -a; rm file
                """));
    }

    @Test
    void aSavedStackLoadsElsewhereWithoutWhatItsLayersRemoved() {
        assertEquals("emptied/new plain/inside swapped/again", HOST.text("""
                ramet tag $(ramet pull oci:toolbox:third | tail -n 1) third; quietly ramet save -o saved.tar third
                skopeo copy -q docker-archive:saved.tar oci:saved:latest; umoci unpack --rootless --image saved unpacked > /dev/null 2>&1
                cd unpacked/rootfs; [ ! -e large ]; find emptied plain swapped ! -type d | xargs
                """));
    }
}
