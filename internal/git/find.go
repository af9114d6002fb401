package git

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"
)

// ErrLFSPointer is wrapped by the error for a file whose content is kept in Git LFS.
var ErrLFSPointer = errors.New("it is a Git LFS pointer, and LFS content is not fetched")

// Found is the file or directory that a name leads to. However much is asked of it, the name is resolved once.
type Found struct {
	node node
	name string
	top  *Tree
}

// Find resolves a name, following symlinks.
func (t *Tree) Find(name string) (Found, error) {
	n, err := t.resolve(name, true)
	return Found{node: n, name: name, top: t}, t.pathError("open", name, err)
}

// IsDir reports whether it is a directory or a submodule.
func (f Found) IsDir() bool { return f.node.isDirectory() }

// RealPath is its name with no symlink in it.
func (f Found) RealPath() string { return f.node.realPath }

// Content returns a file's bytes, which the caller must not change.
func (f Found) Content() ([]byte, error) {
	if f.IsDir() {
		return nil, f.top.pathError("read", f.name, syscall.EISDIR)
	}
	data, err := f.node.content()
	if isLFSPointer(data) {
		data, err = nil, ErrLFSPointer
	}
	return data, f.top.pathError("read", f.name, err)
}

func isLFSPointer(data []byte) bool {
	return len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) &&
		bytes.Contains(data, []byte("\noid "))
}

// List returns a directory's entries, sorted by name.
func (f Found) List() ([]fs.DirEntry, error) {
	if !f.IsDir() {
		return nil, f.top.pathError("readdir", f.name, syscall.ENOTDIR)
	}
	n, dir, err := f.node.open()
	if err != nil {
		return nil, f.top.pathError("readdir", f.name, err)
	}
	n.tree.record(n.path, observation{aspects: Listing, kind: n.kind, listing: dir.listing()})
	entries := make([]fs.DirEntry, len(dir.offsets))
	for i, offset := range dir.offsets {
		r := dir.record(offset)
		name := string(r.name)
		entries[i] = fs.FileInfoToDirEntry(fileInfo{node: n.child(name, r.entry()), name: name, top: f.top})
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
