package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"syscall"
	"time"
)

var _ interface {
	fs.ReadFileFS
	fs.ReadDirFS
	fs.StatFS
	fs.ReadLinkFS
} = (*Tree)(nil)

// Open implements fs.FS. Opening a file counts as reading it.
func (t *Tree) Open(name string) (fs.File, error) {
	found, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	info := fileInfo{node: found.node, name: path.Base(name), top: t}
	if found.IsDir() {
		return &openDirectory{found: found, info: info}, nil
	}
	data, err := found.Content()
	if err != nil {
		return nil, err
	}
	return openFile{Reader: bytes.NewReader(data), info: info}, nil
}

// ReadFile implements fs.ReadFileFS.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	found, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	data, err := found.Content()
	return bytes.Clone(data), err
}

// ReadDir implements fs.ReadDirFS. It depends on names and kinds, not on what the files hold.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	return found.List()
}

// Stat implements fs.StatFS. Asking the result for its Size counts as reading the file.
func (t *Tree) Stat(name string) (fs.FileInfo, error) { return t.stat("stat", name, true) }

// Lstat implements fs.ReadLinkFS.
func (t *Tree) Lstat(name string) (fs.FileInfo, error) { return t.stat("lstat", name, false) }

func (t *Tree) stat(op, name string, followLast bool) (fs.FileInfo, error) {
	n, err := t.resolve(name, followLast)
	if err != nil {
		return nil, t.pathError(op, name, err)
	}
	return fileInfo{node: n, name: path.Base(name), top: t}, nil
}

// ReadLink implements fs.ReadLinkFS.
func (t *Tree) ReadLink(name string) (string, error) {
	n, err := t.resolve(name, false)
	if err == nil && n.kind != kindSymlink {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", t.pathError("readlink", name, err)
	}
	target, err := n.content()
	return string(target), t.pathError("readlink", name, err)
}

// RealPath returns the name of the same file or directory with no symlink in it.
func (t *Tree) RealPath(name string) (string, error) {
	found, err := t.Find(name)
	return found.RealPath(), err
}

// pathError names the path, and latches any error that is not a true answer about it.
func (t *Tree) pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	wrapped := &fs.PathError{Op: op, Path: name, Err: err}
	answers := []error{fs.ErrNotExist, fs.ErrInvalid, syscall.EISDIR, syscall.ENOTDIR, ErrSymlinkEscapes, ErrSymlinkLoop}
	if !slices.ContainsFunc(answers, func(answer error) bool { return errors.Is(err, answer) }) {
		t.latch(wrapped)
	}
	return wrapped
}

type fileInfo struct {
	node node
	name string
	top  *Tree
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) IsDir() bool        { return i.node.isDirectory() }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	switch {
	case i.IsDir():
		return fs.ModeDir | 0o755
	case i.node.kind == kindSymlink:
		return fs.ModeSymlink | 0o777
	}
	return 0o644
}

func (i fileInfo) Size() int64 {
	if i.IsDir() {
		return 0
	}
	data, err := i.node.content()
	_ = i.top.pathError("stat", i.node.realPath, err) // Size cannot fail, so Err tells.
	return int64(len(data))
}

type openFile struct {
	*bytes.Reader
	info fileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }

type openDirectory struct {
	found  Found
	info   fileInfo
	unread []fs.DirEntry // nil until it is listed
}

func (d *openDirectory) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *openDirectory) Close() error               { return nil }

func (d *openDirectory) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.node.realPath, Err: syscall.EISDIR}
}

func (d *openDirectory) ReadDir(n int) ([]fs.DirEntry, error) {
	if d.unread == nil {
		entries, err := d.found.List()
		if err != nil {
			return nil, err
		}
		d.unread = entries
	}
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := d.unread[:n:n]
	d.unread = d.unread[n:]
	return entries, nil
}
