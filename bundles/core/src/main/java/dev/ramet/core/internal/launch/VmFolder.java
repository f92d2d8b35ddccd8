package dev.ramet.core.internal.launch;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.storage.Disk;
import dev.ramet.core.internal.folder.ShareViews;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.log.InheritedLog;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The files of a VM that come and go. */
public final class VmFolder {
    private static final Logger LOG = System.getLogger(VmFolder.class.getName());

    /** The names in docs/formats.md that belong to Ramet itself, and not to a hypervisor or a storage. */
    private static final Pattern RESERVED = Pattern.compile("(vm|network|loans|term)\\.json|share-.*"
            + "|.*\\.(log(\\..*)?|sock|so|nft|ip|lan|journal|changing)"
            + "|cgroup|clients|exit|inherited|late-helper|lookups|names|netns|staged|userns|vmm");

    private VmFolder() {}

    /** Whether Ramet trusts a file of this name in a VM's folder. Some of those say what to run on the host. */
    public static boolean isReserved(String name) {
        return RESERVED.matcher(name).matches() || ShareViews.isViewFile(name);
    }

    /** The folder of all VMs' folders. */
    public static Path rootIn(Home home) {
        return home.state().resolve("vms");
    }

    /** For a VM whose workload has never run. A disk with no layers is made afresh by the next boot. Only a clone's drives go. */
    public static void dropMachine(VmCell cell) {
        if (!cell.record().disk().layers().isEmpty()) {
            cell.intend(record -> record.withDisk(new Disk(record.disk().bytes(), List.of())), false);
        }
        try {
            Keeper.release(cell.folder());
            for (Path file : Folders.list(cell.folder())) {
                String name = String.valueOf(file.getFileName());
                if (!name.equals(VmRecord.FILE)
                        && !ImageFiles.includes(name)
                        && !name.startsWith("output.log")
                        && !name.equals(InheritedLog.FOLDER)
                        && !name.equals(StagedCopies.FOLDER)
                        // Without its view, a clone would be served the host's folders.
                        && !ShareViews.isViewFile(name)
                        && !(Drives.isLayer(name) && cell.record().origin() == null)) {
                    Folders.delete(file);
                }
            }
        } catch (IOException e) {
            throw RametException.cannot("clear the VM's folder", e);
        }
    }

    /** For one with no record, which the next daemon sweeps up if this fails. */
    public static void sweep(Path folder) {
        try {
            Keeper.sweep(folder);
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot delete " + folder, e);
        }
    }
}
