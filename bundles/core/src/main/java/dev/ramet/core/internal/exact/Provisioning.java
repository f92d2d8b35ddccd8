package dev.ramet.core.internal.exact;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.Order;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.core.internal.link.Requests;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Fills an exact machine that has just booted: its drivers, images, disks, files, limits and fake world. */
record Provisioning(RunningMachine machine, Draft draft) {
    private static final String RAM_DISKS = "brd";
    private static final List<String> DRIVERS = List.of("nd_e820", "nd_pmem", RAM_DISKS, "dm_mod", "tun");

    static void requireDrivers(Guest guest) {
        if (!guest.modules().keySet().containsAll(DRIVERS)) {
            throw RametException.unsupported(
                    "an exact run needs a guest kernel with the modules %s, as Ramet's own has, and %s lacks some"
                            .formatted(String.join(", ", DRIVERS), guest.release()));
        }
    }

    void run(Guest guest, List<Integer> ports) throws IOException {
        Orders orders = machine.orders();
        orders.add(new Order.Reseed(new SecureRandom().nextLong()));
        loadDrivers(guest);
        long start = 0;
        for (int tier = 0; tier < draft.blueprint.tiers(); tier++) {
            long span = Lockstepping.span(Files.size(machine.folder().resolve(Blueprint.tierFile(tier))));
            orders.addTier(tier, start, span);
            start += span;
        }
        for (int number = 0; number < draft.disks.size(); number++) {
            String device = "/dev/ram" + number;
            SparseFiles.forEachRun(draft.disks.get(number), (offset, pages) -> {
                orders.put(new Draft.GuestFile(device, pages, 0, 0, 0), offset);
                machine.flush();
            });
            Files.delete(draft.disks.get(number));
            orders.setDisk(number, Order.DiskState.SOUND, 0);
        }
        draft.files.forEach(file -> orders.put(file, 0));
        for (Blueprint.Service service : draft.blueprint.services()) {
            // The first file that is written makes the cgroup.
            orders.add(new Order.Pause(service.name(), false));
            Requests.cgroupFiles(service.cgroup(), service.vm().security().quota())
                    .forEach(orders::write);
        }
        orders.openWorld(ports);
        machine.flush();
    }

    private void loadDrivers(Guest guest) throws IOException {
        long largest = draft.disks.stream()
                .mapToLong(disk -> disk.toFile().length())
                .max()
                .orElseThrow();
        Set<Path> loaded = new HashSet<>();
        for (String driver : DRIVERS) {
            String parameters =
                    driver.equals(RAM_DISKS) ? "rd_nr=%d rd_size=%d".formatted(draft.disks.size(), largest >> 10) : "";
            for (Path module : requireNonNull(guest.modules().get(driver))) {
                if (loaded.add(module)) {
                    machine.orders().loadModule(ByteBuffer.wrap(Files.readAllBytes(module)), parameters);
                }
            }
        }
    }
}
