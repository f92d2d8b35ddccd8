// A program may hold a file or directory that has lost its name: the guest has deleted it, or the host has removed or
// replaced it in a shared folder. The sentry by itself saves only the first kind, and restores it under its old name for
// a moment, which a read-only folder does not allow. With this file it saves both kinds, and restores them on the
// sandbox's own disk, above the part that the container sees.

package gofer

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
	"gvisor.dev/gvisor/pkg/abi/linux"
	"gvisor.dev/gvisor/pkg/context"
	"gvisor.dev/gvisor/pkg/lisafs"
	"gvisor.dev/gvisor/pkg/sentry/vfs"
)

// What Ramet's gofer calls the sandbox's disk.
const ownDisk = "root"

// As of the latest checkpoint: the files that have lost the name which the sentry knows, but have another.
var namedElsewhere = map[*filesystem]map[*inode]bool{}

// Runs before a checkpoint, while no task does.
func (fs *filesystem) findNamelessFiles(ctx context.Context) error {
	var dropped *[]*dentry
	named := map[*inode]bool{}
	fs.renameMu.RLock()
	err := fs.root.checkNamesBelow(ctx, named, &dropped)
	// The sentry goes on looking up names in a directory that the host has moved.
	for _, d := range fs.deadDentries() {
		for _, child := range d.knownChildren() {
			child.invalidate(ctx, fs.vfsfs.VirtualFilesystem(), &dropped)
		}
	}
	fs.renameMuRUnlockAndCheckCaching(ctx, &dropped)
	if err != nil {
		return err
	}
	namedElsewhere[fs] = map[*inode]bool{}
	for _, d := range fs.deadDentries() {
		var status lisafs.Statx
		// A network's file system may know nothing more of what has been removed.
		isKnown := d.inode.impl.(*lisafsInode).controlFD.StatTo(ctx, &status) == nil
		if isKnown && status.Nlink > 0 && !named[d.inode] {
			if d.isDir() && !d.isDeleted() {
				// A clone would find it empty.
				return d.lostName()
			}
			namedElsewhere[fs][d.inode] = true
		}
		d.setDeleted()
	}
	return nil
}

// The sentry by itself notices what the host has done only as it looks a name up.
func (d *dentry) checkNamesBelow(ctx context.Context, named map[*inode]bool, dropped **[]*dentry) error {
	fs := d.inode.fs
	named[d.inode] = true
	for _, child := range d.knownChildren() {
		if err := fs.revalidateOne(ctx, fs.vfsfs.VirtualFilesystem(), d, child.name, dropped); err != nil {
			return err
		}
		if !child.vfsd.IsDead() {
			if err := child.checkNamesBelow(ctx, named, dropped); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dentry) knownChildren() []*dentry {
	d.childrenMu.Lock()
	defer d.childrenMu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(d.children)), func(child *dentry) bool { return child == nil })
}

func (fs *filesystem) deadDentries() (dead []*dentry) {
	fs.syncMu.Lock()
	defer fs.syncMu.Unlock()
	for entry := fs.syncableDentries.Front(); entry != nil; entry = entry.Next() {
		if entry.d.vfsd.IsDead() {
			dead = append(dead, entry.d)
		}
	}
	return dead
}

// A clone's writes would go to its nameless copy, and not show under the other name.
func (fd *regularFileFD) beforeSave() {
	if d := fd.dentry(); fd.vfsfd.IsWritable() && namedElsewhere[d.inode.fs][d.inode] {
		// The sentry turns this into the checkpoint's error.
		panic(d.lostName())
	}
}

func (d *dentry) lostName() error {
	return fmt.Errorf("a program uses %q, which now has only another name; have it open that, or use --hypervisor qemu", d.name)
}

// The host may have removed it from a read-only or live folder since the snapshot, which does not hold its bytes.
func (d *dentry) restoreByName(ctx context.Context, opts *vfs.CompleteRestoreOptions) error {
	err := d.restoreFile(ctx, opts)
	if !errors.Is(err, unix.ENOENT) || d.inode.cachedMetadataAuthoritative() {
		return err
	}
	if isOnlyWatched := d.refs.Load() == 0; d.isDir() || isOnlyWatched && d.inode.isRegularFile() {
		return d.restoreNameless(ctx, opts)
	}
	return fmt.Errorf("a program has %q open, which is no longer in its shared folder; put it back, or take the snapshot again", d.name)
}

func (d *dentry) restoreNameless(ctx context.Context, opts *vfs.CompleteRestoreOptions) error {
	fs, file := d.inode.fs, d.inode.impl.(*lisafsInode)
	content := file.savedDeletedData
	file.savedDeletedData = nil
	if file.controlFD.Ok() {
		// It has been restored by another of its names.
		return nil
	}
	found, err := fs.root.inode.impl.(*lisafsInode).controlFD.Walk(ctx, ownDisk)
	if err != nil {
		return err
	}
	disk, name := fs.client.NewFD(found.ControlFD), randomNameForDeleted("nameless")
	defer disk.Close(ctx, false)
	made, removal := lisafs.Inode{}, uint32(0)
	mode, user, group := linux.FileMode(file.mode.Load()), lisafs.UID(file.uid.Load()), lisafs.GID(file.gid.Load())
	if d.isDir() {
		made, err = disk.MkdirAt(ctx, name, mode, user, group)
		removal = linux.AT_REMOVEDIR
	} else if made, err = disk.MknodAt(ctx, name, mode, user, group, 0, 0); err == nil {
		err = fill(ctx, fs.client, &made, content)
	}
	if err != nil {
		return err
	}
	return errors.Join(file.restoreInode(ctx, &made, opts, d), disk.UnlinkAt(ctx, name, removal))
}

func fill(ctx context.Context, client *lisafs.Client, file *lisafs.Inode, content []byte) error {
	control := client.NewFD(file.ControlFD)
	opened, descriptor, err := control.OpenAt(ctx, linux.O_WRONLY)
	if err != nil {
		return err
	}
	writer := handle{fdLisa: client.NewFD(opened), fd: int32(descriptor)}
	defer writer.close(ctx)
	for done, written := uint64(0), uint64(0); done < uint64(len(content)); done += written {
		if written, err = writer.fdLisa.Write(ctx, content[done:], done); err != nil {
			return err
		}
	}
	return control.StatTo(ctx, &file.Stat)
}
