package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.LayerStreaming;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.LayerMerging;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.folder.Chain;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Merges the layers of a VM's disk that nothing else needs, which frees what the guest has overwritten or deleted since they
 * were sealed. The merged layer is whole before the record names it, and until then the longer chain reads the same.
 */
public record LayerMerger(VmCell cell, Lifecycle lifecycle, Backends backends) {
    private static final Duration POLL = Duration.ofMillis(20);

    /** The allowance is that of {@link Chain#lowestForVm}. The VM can be used meanwhile, and a snapshot of it ends this. */
    public void merge(long allowance) {
        Chain chain = new Chain(cell.record().disk(), cell.folder());
        try {
            int lowest = chain.top() > 1 ? chain.lowestForVm(allowance) : chain.top();
            if (lowest < chain.top() && hasRoom(chain, lowest)) {
                while (!lifecycle.exclusively(() -> advance(chain, lowest, allowance))) {
                    Thread.sleep(POLL);
                }
            }
        } catch (IOException e) {
            throw failure(e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    /** Returns false while the hypervisor is copying. */
    private boolean advance(Chain chain, int lowest, long allowance) {
        VmSpec.Backends used = cell.record().resolved().backends();
        Status status = cell.state().status();
        try {
            if (!cell.record().disk().equals(chain.disk()) || chain.lowestForVm(allowance) > lowest) {
                return true;
            }
            if (status == Status.EXITED && backends.storageOf(used) instanceof LayerMerging storage) {
                storage.merge(chain.disk(), cell.folder(), lowest);
                cell.intend(record -> record.withDisk(chain.upTo(lowest)), true);
                chain.deleteAbove(lowest);
            } else if (status == Status.RUNNING
                    && backends.hypervisorOf(cell.record().resolved().machine()) instanceof LayerStreaming hypervisor) {
                if (!hypervisor.streamIntoTopLayer(cell.record().machine(cell.folder()), lowest)) {
                    return false;
                }
                dropBelowTop(chain, lowest);
            }
            return true;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void dropBelowTop(Chain chain, int lowest) throws IOException {
        List<Disk.Layer> kept = Stream.concat(
                        chain.upTo(lowest - 1).layers().stream(),
                        Stream.of(chain.disk().top()))
                .toList();
        cell.intend(record -> record.withDisk(new Disk(chain.disk().bytes(), kept)), true);
        for (int index = lowest; index < chain.top(); index++) {
            Path file = chain.file(index);
            if (!chain.isShared(index)) {
                // The VMM's jail may have it mounted, which would keep a deleted file's space.
                Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
                FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)
                        .close();
            }
            Files.delete(file);
        }
    }

    /** A copy that filled the host's disk would stop every VM that writes. */
    private static boolean hasRoom(Chain chain, int lowest) throws IOException {
        long bytes = 0;
        for (int index = lowest; index <= chain.top(); index++) {
            bytes += SparseFiles.allocatedBytes(chain.file(index));
        }
        return 2 * bytes < Files.getFileStore(chain.folder()).getUsableSpace();
    }

    private RametException failure(IOException cause) {
        return RametException.cannot(
                "merge the disk's layers of " + cell.record().name(), cause);
    }
}
