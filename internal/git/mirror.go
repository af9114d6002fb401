package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/hookd/hookd/internal/repourl"
)

const (
	mirrorSuffix  = ".git"
	checkInterval = 10 * time.Minute

	// A mirror holds only the refs that are in use, so that a remote's other refs cost a fetch nothing.
	// They stay loose files, which can be read, written and dropped with no git process.
	followedRefs = "refs/followed/" // the remote's refs, under hashed names that cannot clash
	pinnedRefs   = "refs/pinned/"   // commits that were asked for by ID
)

// Mirror is the local copy of one repository, as one Secret can read it.
type Mirror struct {
	set       *Mirrors
	name, dir string
	url       string
	log       *zap.Logger
	project   atomic.Pointer[string] // the last to open it
	objects   *objectReader
	borrowed  bool // the directory is someone else's: never fetch into it, repack it or rebuild it

	maintaining sync.Mutex

	// writing is held by whatever changes the directory's refs, and guards the rest.
	writing   sync.Mutex
	manyRefs  bool            // the remote is better asked for refs by name
	checkedAt time.Time       // when fsck last ran, if it has since the last successful fetch
	inUse     map[string]bool // local refs that the last Resolve needed
	search    search
}

func newMirror(set *Mirrors, name, url string) *Mirror {
	m := &Mirror{set: set, name: name, dir: set.path(name), url: url}
	m.log = set.cfg.Log.With(zap.String("repository", m.URL()))
	m.objects = &objectReader{dir: m.dir}
	return m
}

// URL is the repository's address, without credentials.
func (m *Mirror) URL() string { return repourl.Redact(m.url) }

// Damaged reports that a read has found the mirror corrupt or deleted. The next Resolve rebuilds it.
func (m *Mirror) Damaged() bool { return m.objects.damaged.Load() }

// HasCommit reports whether the mirror holds the commit, or a tag object for one, with this full ID.
func (m *Mirror) HasCommit(id string) bool {
	_, ok := m.LocalCommit(id)
	return ok
}

// LocalCommit returns the commit that a full object ID stands for, if the mirror holds it.
func (m *Mirror) LocalCommit(id string) (commit string, ok bool) {
	if !isObjectID(id) || !m.exists() {
		return "", false
	}
	commit, err := m.objects.peel(id)
	return commit, err == nil
}

func (m *Mirror) exists() bool {
	for _, name := range []string{"HEAD", "objects", "refs"} {
		if _, err := os.Stat(filepath.Join(m.dir, name)); err != nil {
			return false
		}
	}
	return true
}

// prepare makes the directory a sound repository for object IDs of the given length.
func (m *Mirror) prepare(idLength int) error {
	if m.borrowed {
		return errBorrowed
	}
	config := "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"
	if idLength == sha256Digits {
		config = "[core]\n\trepositoryformatversion = 1\n\tbare = true\n[extensions]\n\tobjectformat = sha256\n"
	}
	present, _ := os.ReadFile(filepath.Join(m.dir, "config")) // Unreadable is as good as different.
	if string(present) == config && m.exists() && !m.Damaged() {
		return errors.Join(m.removeLocks(), m.removePartialPacks())
	}
	if present != nil || m.Damaged() {
		m.log.Warn("rebuilding a damaged mirror")
		m.set.metrics.rebuilds.Inc()
	}
	err := m.objects.replace(func() error {
		return errors.Join(
			os.RemoveAll(m.dir),
			os.MkdirAll(filepath.Join(m.dir, "objects"), 0o700),
			os.MkdirAll(filepath.Join(m.dir, "refs"), 0o700),
			os.WriteFile(filepath.Join(m.dir, "config"), []byte(config), 0o600),
			os.WriteFile(filepath.Join(m.dir, "HEAD"), []byte("ref: refs/heads/unused\n"), 0o600),
		)
	})
	if err != nil {
		return fmt.Errorf("create the mirror of %s: %w", m.URL(), err)
	}
	return nil
}

// removeLocks clears what a killed git left behind. No live one can hold a ref's lock while m.writing is held.
func (m *Mirror) removeLocks() error {
	return filepath.WalkDir(filepath.Join(m.dir, "refs"), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		return err
	})
}

// removePartialPacks keeps fetches that time out again and again from filling the disk.
func (m *Mirror) removePartialPacks() error {
	if !m.maintaining.TryLock() {
		return nil // One of them may be the repack's.
	}
	defer m.maintaining.Unlock()
	dir := filepath.Join(m.dir, "objects", "pack")
	files, _ := os.ReadDir(dir) // It exists only once there has been a pack.
	var errs []error
	for _, file := range files {
		if strings.HasPrefix(file.Name(), "tmp_") || strings.HasSuffix(file.Name(), ".keep") {
			errs = append(errs, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return errors.Join(errs...)
}

// corrupt finds out whether the mirror is to blame for a failed fetch.
// The check is slow, so a series of failures repeats it only now and then.
func (m *Mirror) corrupt(ctx context.Context) bool {
	if time.Since(m.checkedAt) < checkInterval {
		return false
	}
	m.checkedAt = time.Now()
	_, err := run(ctx, cloneTimeout, invocation{dir: m.dir, args: []string{"fsck", "--no-dangling", "--no-progress"}})
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrTimeout) {
		return false
	}
	m.objects.damaged.Store(true)
	return true
}

func localRef(remoteRef string) string { return followedRefs + hashName(remoteRef) }

// readRef returns the object ID in a local ref, or "" if there is none.
func (m *Mirror) readRef(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.dir, name)) // The ref is fetched again, whatever is wrong with it.
	if id := strings.TrimSpace(string(data)); isObjectID(id) {
		return id
	}
	return ""
}

// pin keeps a commit from being collected.
func (m *Mirror) pin(commit string) error {
	name := pinnedRefs + commit
	m.inUse[name] = true
	if m.readRef(name) == commit {
		return nil
	}
	path := filepath.Join(m.dir, name)
	return errors.Join(
		os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path+".lock", []byte(commit+"\n"), 0o600),
		os.Rename(path+".lock", path),
	)
}
