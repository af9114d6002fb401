package git

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// SubmoduleOpener returns another repository's tree at a commit, fetching it if need be.
type SubmoduleOpener func(url, commit string) (*Tree, error)

// Tree is one commit as a read-only file system that records what is read from it.
// It follows symlinks that stay inside the repository, and enters submodules; what is
// read inside one is recorded by the submodule's own Tree. It is safe for concurrent use.
type Tree struct {
	mirror        *Mirror
	epoch         int64
	commit        string
	root          func() (entry, error)
	openSubmodule SubmoduleOpener

	mu          sync.Mutex
	reads       map[string]observation
	directories map[string]*directory // by ID; a render must not lose these to the shared cache's limit
	wholeCommit bool
	err         error
}

// observation is what a reader has learnt about one path.
type observation struct {
	aspects Aspects
	kind    kind
	content string // empty if it was read only to find a submodule
	listing string
}

// Tree returns a commit that the mirror holds, with no reads recorded yet.
// With a nil opener, reading into a submodule is an error.
func (m *Mirror) Tree(commit string, submodules SubmoduleOpener) *Tree {
	return &Tree{
		mirror: m, epoch: m.objects.epoch.Load(), commit: commit, openSubmodule: submodules,
		root:  sync.OnceValues(func() (entry, error) { return m.root(commit) }),
		reads: map[string]observation{}, directories: map[string]*directory{},
	}
}

// Commit returns the commit's full ID. A caller whose output contains it must call DependOnCommit.
func (t *Tree) Commit() string { return t.commit }

// DependOnCommit records that any other commit would give the reader another result.
func (t *Tree) DependOnCommit() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wholeCommit = true
}

// DependsOnCommit reports whether DependOnCommit was called.
func (t *Tree) DependsOnCommit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.wholeCommit
}

// Err returns the first failure to read something that exists: a fault of the mirror,
// a submodule that cannot be fetched, a file that is too large or is kept in Git LFS.
// If there is one, whatever was made from the tree may be incomplete.
func (t *Tree) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

func (t *Tree) latch(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
}

// Reads returns what has been read so far, sorted by path.
func (t *Tree) Reads() []Access {
	t.mu.Lock()
	defer t.mu.Unlock()
	reads := make([]Access, 0, len(t.reads))
	for _, path := range slices.Sorted(maps.Keys(t.reads)) {
		reads = append(reads, Access{path, t.reads[path].aspects})
	}
	return reads
}

// Digest covers what has been read so far, and nothing else about the commit.
func (t *Tree) Digest() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	hash := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(t.reads)) {
		seen := t.reads[path]
		_, _ = fmt.Fprintf(hash, "%q %d %s %x\n", path, seen.kind, seen.content, seen.listing)
	}
	if t.wholeCommit {
		hash.Write([]byte(t.commit))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (t *Tree) record(path string, seen observation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := t.reads[path]
	t.reads[path] = observation{
		aspects: known.aspects | seen.aspects | Kind,
		kind:    seen.kind,
		content: max(known.content, seen.content),
		listing: max(known.listing, seen.listing),
	}
}

func (t *Tree) directory(e entry) (*directory, error) {
	t.mu.Lock()
	dir := t.directories[e.id]
	t.mu.Unlock()
	if dir != nil {
		return dir, nil
	}
	dir, err := t.mirror.directory(e)
	if err != nil {
		return nil, t.diagnose(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.directories[e.id] = dir
	return dir, nil
}

func (t *Tree) blob(e entry) ([]byte, error) {
	obj, err := t.mirror.load(e.id, "blob")
	return obj.data, t.diagnose(err)
}

// diagnose has the mirror rebuilt if err shows that it is damaged.
func (t *Tree) diagnose(err error) error {
	if errors.Is(err, ErrUnreadable) && t.epoch == t.mirror.objects.epoch.Load() {
		t.mirror.objects.damaged.Store(true)
	}
	return err
}
