package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The network modes on a VMM that needs KVM. */
abstract class NetworksUnderKvm {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asThisUser();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    private final Binaries binary;

    NetworksUnderKvm(Binaries binary) {
        this.binary = binary;
    }

    @ParameterizedTest
    @ValueSource(strings = {"Rootless", "Bridged", "Routed"})
    void passesItsSuite(String mode) {
        System.out.println(HOST.text("%s='%s' RAMET_TEST_HYPERVISOR=%s '%s/itests/lab/suite' 'suites.Modes$%s'"
                .formatted("RAMET_TEST_" + binary.name(), binary.path(), binary.name(), Checkout.ROOT, mode)));
    }

    @Test
    void cardsPoliciesAndNewAddressesWork() throws IOException {
        Files.writeString(HOST.home().resolve("config.toml"), binary.settings());
        assertEquals(
                "same\n10.7.0.9\n10.7.0.3\n192.0.2.2\nclosed\nown\n1000\n10.6.0.1\n" + binary.hypervisor,
                WORLD.text("""
                ramet network create --subnet 10.6.0.0/24 front > /dev/null; ramet network create --subnet 10.7.0.0/24 --internal back > /dev/null
                serve db --network back
                serve app --network front --network back:ip=10.7.0.9 --allow good.test:80 -p 7,7/udp
                ramet exec db sh -c 'seq 300000 > /big; httpd -h /'
                ramet exec app sh -c 'seq 300000 > /big; wget -qO- http://db/big | cmp - /big && echo same'
                try app tcp db 7; ramet fork app > clone; try $(cat clone) tcp db 7
                try app tcp only4.test 80 > /dev/null; try $(cat clone) tcp 203.0.113.10 80; try app tcp 203.0.113.20 80
                ramet rm -f -t 0 db $(cat clone) > /dev/null; serve r --network routed; r=$(ramet fork r)
                [ "$(try $r tcp 2001:db8:f::10 80)" = "$(address $r)" ] && echo own
                net-probe crowd $(ramet port app 7) 1000; net-probe udp $(ramet port app 7/udp); field app hypervisor
                """));
    }

    /** These VMMs let a guest leave its checksums unfinished, which QEMU and gVisor do not. */
    @Test
    void aGuestWithOffloadsReachesTheWorld() throws IOException {
        Files.writeString(HOST.home().resolve("config.toml"), binary.settings());
        assertEquals("192.0.2.2\n2001:db8:1::2\n192.0.2.2\nclosed", WORLD.text("""
                serve a --no-cache; try a tcp 203.0.113.10 80; try a tcp 2001:db8:f::10 80; try a udp 203.0.113.10 80; try a tcp 203.0.113.10 82
                """));
    }

    static class Firecracker extends NetworksUnderKvm {
        Firecracker() {
            super(Binaries.FIRECRACKER);
        }
    }

    static class CloudHypervisor extends NetworksUnderKvm {
        CloudHypervisor() {
            super(Binaries.CLOUD_HYPERVISOR);
        }
    }
}
