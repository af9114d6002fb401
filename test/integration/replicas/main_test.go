// Package replicas_test runs several hookd processes on one namespace.
package replicas_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/test/harness"
	"github.com/hookd/hookd/test/natscluster"
)

var (
	// cluster is shared, since each installation has streams of its own.
	cluster *natscluster.Cluster
)

func TestMain(m *testing.M) {
	natscluster.ServeIfChild()
	harness.Main(m)
}

// TestOnANATSCluster groups the tests that need one.
func TestOnANATSCluster(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	var err error
	cluster, err = natscluster.Start(ctx, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(cluster.Kill)
	t.Run("workers share the apps of one repository and rebalance", workersShareAndRebalance)
	t.Run("the apps of a killed or frozen replica deploy again", deadReplicasAreReplaced)
	t.Run("objects and dependencies cross replicas", appsCooperateAcrossReplicas)
}

// fleet is an installation of several replicas.
type fleet struct {
	*harness.Env
	// tokens has the UID of each replica's first Lease.
	tokens map[*harness.Hookd]string
}

func newFleet(t *testing.T) *fleet {
	t.Parallel()
	return &fleet{harness.Prepare(t, nil), map[*harness.Hookd]string{}}
}

// join starts a replica. The first one gets the webhooks.
func (f *fleet) join(flags ...string) *harness.Hookd {
	before := f.members()
	h := f.NewHookd(append(flags, "--nats-url", cluster.URL(), "--debounce", "50ms")...)
	h.Start()
	for _, token := range f.members() {
		if !slices.Contains(before, token) {
			f.tokens[h] = token
		}
	}
	if f.Hookd == nil {
		f.Hookd = h
	}
	return h
}

func (f *fleet) members() (tokens []string) {
	for _, lease := range f.In(f.Control).List(harness.Leases, "") {
		tokens = append(tokens, string(lease.GetUID()))
	}
	return slices.DeleteFunc(tokens, func(token string) bool {
		return token == f.In(f.Control).Value(harness.Leases, "hookd-partitions", ".metadata.uid")
	})
}

func (f *fleet) holders() []string {
	return strings.Split(f.In(f.Control).WaitExists(harness.Leases, "hookd-partitions").GetAnnotations()["hookd.io/holders"], ",")
}

// waitBalanced waits until n replicas hold equal shares of all partitions.
func (f *fleet) waitBalanced(n int) {
	f.T.Helper()
	f.Eventually(func() error {
		shares, members := map[string]int{}, f.members()
		for _, token := range f.holders() {
			shares[token]++
		}
		balanced := len(shares) == n
		for token, share := range shares {
			balanced = balanced && slices.Contains(members, token) && share >= queue.Partitions/n && share <= queue.Partitions/n+1
		}
		return harness.Expect(balanced, "the shares are %v", shares)
	})
}

// appOn returns a name for an app that a replica would own.
func (f *fleet) appOn(h *harness.Hookd, prefix string) string {
	holders := f.holders()
	require.Contains(f.T, holders, f.tokens[h])
	for i := 0; ; i++ {
		if name := prefix + strconv.Itoa(i); holders[queue.Partition(name)] == f.tokens[h] {
			return name
		}
	}
}

// versions gives each app one ConfigMap of its own name, whose key v is n.
func versions(n int, apps ...string) harness.Files {
	files := harness.Files{}
	for _, app := range apps {
		files[app+"/config.yaml"] = harness.Versioned(app, strconv.Itoa(n))
	}
	return files
}

func deploy(e *harness.Env, apps ...string) {
	e.T.Helper()
	commit := e.Commit(e.Repo, versions(1, apps...)).After
	for _, app := range apps {
		e.CreateApp(app, harness.Pruning)
	}
	for _, app := range apps {
		e.WaitSynced(app, commit)
	}
}

func waitVersion(e *harness.Env, n int, apps ...string) {
	e.T.Helper()
	for _, app := range apps {
		e.WaitVersion(app, strconv.Itoa(n))
	}
}

// appsInEveryOtherPartition returns names that are spread evenly, as those of many apps would be.
func appsInEveryOtherPartition() (names []string) {
	taken := map[int]bool{}
	for i := 0; len(names) < queue.Partitions/2; i++ {
		name := fmt.Sprintf("app-%d", i)
		if partition := queue.Partition(name); partition%2 == 0 && !taken[partition] {
			taken[partition], names = true, append(names, name)
		}
	}
	return names
}
