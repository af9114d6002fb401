// Package pipeline_test follows pushes from the webhook to the cluster.
package pipeline_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/gitserver"
	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// version returns a ConfigMap whose key v is n.
func version(name string, n int) string { return harness.Versioned(name, strconv.Itoa(n)) }

// announcer delivers the webhook for a change of refs.
func announcer(e *harness.Env) func(gitserver.Push, error) {
	return func(push gitserver.Push, err error) {
		e.T.Helper()
		require.NoError(e.T, err)
		e.Announce(push)
	}
}
