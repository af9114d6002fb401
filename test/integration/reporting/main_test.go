// Package reporting_test covers how hookd tells of a push: pushes, wait, commit statuses and notifications.
package reporting_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/timeline"
	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// user runs the real command line. Its requests to Kubernetes do not pass through hookd's proxy.
type user struct {
	*harness.Env
	api *harness.Proxy
	env []string
}

func newUser(e *harness.Env) *user {
	return &user{Env: e, api: harness.NewProxy(e.T, e.Plane), env: []string{"HOOKD_SERVER=" + e.Hookd.URL}}
}

type outcome struct {
	code           int
	stdout, stderr string
}

// start returns the function that waits for the command to end.
func (u *user) start(args ...string) func() outcome {
	u.T.Helper()
	ctx, cancel := context.WithTimeout(u.T.Context(), 2*harness.Patience)
	cmd := exec.CommandContext(ctx, harness.Binary(), append(args, "--namespace", u.Control)...)
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(os.Environ(), []string{"KUBECONFIG=" + u.api.Kubeconfig}, u.env), &stdout, &stderr
	require.NoError(u.T, cmd.Start())
	return func() outcome {
		defer cancel()
		_ = cmd.Wait() // The exit code is what matters.
		return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

func (u *user) run(args ...string) outcome { u.T.Helper(); return u.start(args...)() }

func decode[T any](t testing.TB, o outcome, code int) (value T) {
	t.Helper()
	require.Equal(t, code, o.code, "%s%s", o.stdout, o.stderr)
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &value), o.stdout)
	return value
}

func (u *user) startWait(commit string) func() outcome {
	return u.start("wait", "--commit", commit, "--timeout", harness.Patience.String(), "-o", "json")
}

// live waits for a commit to be live, and returns the apps that it affects.
func (u *user) live(commit string) []string {
	u.T.Helper()
	return names(decode[timeline.Progress](u.T, u.startWait(commit)(), 0))
}

func names(progress timeline.Progress) (apps []string) {
	for _, app := range progress.Apps {
		apps = append(apps, app.Name)
	}
	return apps
}

// pushOf waits until the push of a commit has an outcome.
func (u *user) pushOf(commit string, want timeline.Outcome) (push timeline.Push) {
	u.T.Helper()
	u.Eventually(func() error {
		pushes := decode[[]timeline.Push](u.T, u.run("pushes", "--commit", commit, "-o", "json"), 0)
		if len(pushes) > 0 {
			push = pushes[0]
		}
		return harness.Expect(push.Outcome == want, "the push is not %s: %+v", want, pushes)
	})
	return push
}

func settings(app, value string) harness.Files {
	return harness.Files{app + "/settings.yaml": harness.Versioned(app, value)}
}
