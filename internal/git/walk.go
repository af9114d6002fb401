package git

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	maxSymlinks     = 40 // as on Linux
	maxSymlinkBytes = 4096
)

var (
	// ErrSymlinkEscapes is wrapped by the error for a symlink that leads out of the repository.
	ErrSymlinkEscapes = errors.New("points outside the repository")
	// ErrSymlinkLoop is wrapped by the error for symlinks that never reach a file.
	ErrSymlinkLoop = errors.New("is part of a loop of symlinks")
)

// node is a place that a walk has reached.
type node struct {
	entry
	tree     *Tree  // the repository that it is in: the walk's own, or a submodule
	path     string // within that repository
	realPath string // from the top of the walk
}

func (n node) isDirectory() bool { return n.kind == kindDirectory || n.kind == kindSubmodule }

func (n node) recordKind() { n.tree.record(n.path, observation{kind: n.kind}) }

// content returns a file's bytes or a symlink's target, which the caller must not change.
func (n node) content() ([]byte, error) {
	n.tree.record(n.path, observation{aspects: Content, kind: n.kind, content: n.id})
	return n.tree.blob(n.entry)
}

// open returns the contents of a directory or submodule, and the node that holds them.
func (n node) open() (node, *directory, error) {
	if n.kind == kindSubmodule {
		var err error
		if n, err = n.enterSubmodule(); err != nil {
			return node{}, nil, err
		}
	}
	dir, err := n.tree.directory(n.entry)
	return n, dir, err
}

func (n node) child(name string, e entry) node {
	child := node{entry: e, tree: n.tree, path: below(n.path, name)}
	if child.realPath = child.path; n.realPath != n.path {
		child.realPath = below(n.realPath, name)
	}
	return child
}

// below is path.Join for a clean path and one element, which need no cleaning.
func below(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func (n node) lookup(name string) (node, error) {
	n, dir, err := n.open()
	if err != nil {
		return node{}, err
	}
	return n.child(name, dir.lookup(name)), nil
}

func (t *Tree) top() (node, error) {
	root, err := t.root()
	return node{entry: root, tree: t, path: ".", realPath: "."}, t.diagnose(err)
}

// walk is the resolution of one name. It records the symlinks and submodules that it passes
// and where it ends. The directories on the way need no record: if one changed kind, so would the end.
type walk struct {
	trail    []node   // from the top to the present place
	ahead    []string // path elements still to follow
	symlinks int
	lastLink string
}

// resolve finds a name, following a symlink at its end only if asked to.
func (t *Tree) resolve(name string, followLast bool) (node, error) {
	if !fs.ValidPath(name) {
		return node{}, fs.ErrInvalid
	}
	top, err := t.top()
	if err != nil {
		return node{}, err
	}
	w := walk{ahead: strings.Split(name, "/")}
	w.trail = append(make([]node, 0, 1+len(w.ahead)), top)
	for len(w.ahead) > 0 {
		if err := w.step(followLast); err != nil {
			return node{}, err
		}
	}
	w.here().recordKind()
	return w.here(), nil
}

func (w *walk) here() node { return w.trail[len(w.trail)-1] }

func (w *walk) step(followLast bool) error {
	element := w.ahead[0]
	w.ahead = w.ahead[1:]
	switch element {
	case "", ".":
		return nil
	case "..":
		return w.goUp()
	}
	next, err := w.here().lookup(element)
	last := len(w.ahead) == 0
	switch {
	case err != nil:
		return err
	case next.kind == kindSymlink && (followLast || !last):
		return w.follow(next)
	case next.kind == kindAbsent || !next.isDirectory() && !last:
		w.recordAbsence(next)
		return fs.ErrNotExist
	}
	w.trail = append(w.trail, next)
	return nil
}

func (w *walk) goUp() error {
	w.here().recordKind()
	if len(w.trail) == 1 {
		return fmt.Errorf("symlink %s %w", w.lastLink, ErrSymlinkEscapes)
	}
	w.trail = w.trail[:len(w.trail)-1]
	return nil
}

func (w *walk) follow(link node) error {
	target, err := link.content()
	w.symlinks++
	w.lastLink = link.realPath
	switch {
	case err != nil:
		return err
	case w.symlinks > maxSymlinks:
		return fmt.Errorf("symlink %s %w", link.realPath, ErrSymlinkLoop)
	case len(target) == 0 || len(target) > maxSymlinkBytes:
		return fs.ErrNotExist
	case target[0] == '/':
		return fmt.Errorf("symlink %s %w", link.realPath, ErrSymlinkEscapes)
	}
	w.ahead = append(strings.Split(string(target), "/"), w.ahead...)
	return nil
}

// recordAbsence records the whole path that was wanted rather than the first
// element that is missing, so that a neighbour's arrival concerns nobody.
func (w *walk) recordAbsence(deadEnd node) {
	rest := w.ahead
	if up := slices.Index(rest, ".."); up >= 0 {
		rest = rest[:up]
	}
	if wanted := path.Join(deadEnd.path, path.Join(rest...)); wanted != deadEnd.path {
		deadEnd.path, deadEnd.entry = wanted, entry{}
	}
	deadEnd.recordKind()
}
