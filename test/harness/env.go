package harness

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/gitserver"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
)

// Secret is the webhook secret of every hookd under test.
const Secret = "harness-webhook-secret"

// Patience is how long a test waits for something that must happen. It is far above the usual, for loaded machines.
const Patience = 60 * time.Second

// Env is one test's world.
type Env struct {
	// Cluster reads and writes as an administrator, in Namespace unless told otherwise.
	*Cluster
	// ID is unique to the test; cluster-scoped names should include it.
	ID string
	// Control holds the Applications. Namespace, in the Cluster, is their default destination.
	Control string
	Git     *gitserver.Server
	Repo    *gitserver.Repo
	// Hookd is the process that webhooks go to.
	Hookd *Hookd
}

// New starts a hookd with the given further flags, and marks the test as parallel.
func New(t *testing.T, flags ...string) *Env {
	t.Helper()
	t.Parallel()
	e := Prepare(t, plane)
	e.Start(flags...)
	return e
}

// Prepare is New without starting hookd or marking the test. A nil control plane stands for the package's own.
func Prepare(t testing.TB, on *controlplane.ControlPlane) *Env {
	t.Helper()
	id := "t" + strings.ToLower(rand.Text()[:6])
	e := &Env{ID: id, Control: id + "-control", Cluster: Connect(t, on, id)}
	e.CreateNamespace(e.Control)
	e.CreateNamespace(e.Namespace)
	var err error
	e.Git, err = gitserver.Start(gitserver.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(e.Git.Close)
	e.Repo = e.NewRepo("acme/shop")
	t.Cleanup(e.describeFailure)
	return e
}

// StartControlPlane starts a control plane that is the test's alone, with no CRDs.
func StartControlPlane(t testing.TB, controllerManager bool) *controlplane.ControlPlane {
	t.Helper()
	own, err := controlplane.Start(t.Context(), controlplane.Config{Dir: t.TempDir(), ControllerManager: controllerManager})
	require.NoError(t, err)
	t.Cleanup(own.Stop)
	return own
}

// Start starts the hookd that webhooks go to.
func (e *Env) Start(flags ...string) {
	e.T.Helper()
	e.Hookd = e.NewHookd(flags...)
	e.Hookd.Start()
}

// NewRepo creates a repository whose main branch has one commit.
func (e *Env) NewRepo(name string) *gitserver.Repo {
	e.T.Helper()
	repo, err := e.Git.Create(name)
	require.NoError(e.T, err)
	_, err = repo.Write("main", map[string]string{"README.md": name})
	require.NoError(e.T, err)
	return repo
}

// Files maps paths to their new content.
type Files map[string]string

// Gone as a content deletes a file or folder.
const Gone = "\x00gone"

// Commit adds a commit to a repository's main branch, and sends no webhook.
func (e *Env) Commit(repo *gitserver.Repo, files Files) gitserver.Push {
	e.T.Helper()
	changes := gitserver.Files{}
	for path, content := range files {
		if changes[path] = gitserver.Text(content); content == Gone {
			changes[path] = gitserver.Deleted()
		}
	}
	push, err := repo.Commit("main", changes)
	require.NoError(e.T, err)
	return push
}

// Announce delivers a push's webhook.
func (e *Env) Announce(push gitserver.Push) {
	e.T.Helper()
	status, err := webhooktest.Send(e.T.Context(), e.Hookd.URL+"/api/webhook", Secret, webhooktest.Push{
		RepoURL: push.Repo.URL(), Ref: push.Ref, Before: push.Before, After: push.After,
	})
	require.NoError(e.T, err)
	require.Less(e.T, status, 300)
}

// Push commits to Repo, delivers the webhook and returns the commit.
func (e *Env) Push(files Files) string {
	e.T.Helper()
	push := e.Commit(e.Repo, files)
	e.Announce(push)
	return push.After
}

// Eventually waits until check returns nil, and fails the test with its last error if it never does.
func (c *Cluster) Eventually(check func() error) {
	c.T.Helper()
	deadline := time.Now().Add(Patience)
	for delay := 10 * time.Millisecond; ; delay = min(delay*3/2, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			c.T.Fatalf("after %s: %v", Patience, err)
		}
		time.Sleep(delay)
	}
}

// Expect returns nil if ok, and otherwise an error for Eventually to report.
func Expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}
