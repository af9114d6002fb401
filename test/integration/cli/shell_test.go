// Package cli_test holds transcripts: the real binary, run as a person or a script would run it.
package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// shell runs commands as one user, with a cache of their own.
type shell struct {
	*harness.Env
	api   *harness.Proxy
	cache string
}

func newShell(e *harness.Env) *shell {
	return &shell{Env: e, api: harness.NewProxy(e.T, e.Plane), cache: e.T.TempDir()}
}

// newOfflineShell is a shell in a namespace that no hookd serves.
func newOfflineShell(t *testing.T) *shell {
	t.Parallel()
	return newShell(harness.Prepare(t, nil))
}

func (s *shell) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.T.Context(), 2*harness.Patience)
	s.T.Cleanup(cancel)
	words := strings.Fields(line)
	// The namespace goes before the last word of a completion, which is the one being completed.
	at := 2
	if words[0] == "__complete" {
		at = 3
	}
	cmd := exec.CommandContext(ctx, harness.Binary(), slices.Insert(words, at, "-n", s.Control)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.api.Kubeconfig, "XDG_CACHE_HOME="+s.cache, "TERM=xterm", "NO_COLOR=")
	return cmd
}

// run checks a command's exit code and that either stream has each wanted text. It returns standard output.
func (s *shell) run(line string, code int, wanted ...string) string {
	s.T.Helper()
	return s.pipe("", line, code, wanted...)
}

func (s *shell) pipe(stdin, line string, code int, wanted ...string) string {
	s.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = cmd.Run() // the exit code says how it went
	both := stderr.String() + stdout.String()
	s.T.Logf("$ hookd %s\n%.1500s", line, both)
	assert.Equal(s.T, code, cmd.ProcessState.ExitCode(), line)
	assert.NotContains(s.T, both, "\x1b", "piped output is plain")
	for _, text := range wanted {
		assert.Contains(s.T, both, text, line)
	}
	return stdout.String()
}

// timesOut runs a command that must give up waiting. On a busy machine a short limit can pass before the wait
// has begun, so the limit grows until it does not.
func (s *shell) timesOut(line string, wanted ...string) {
	s.T.Helper()
	var shown []byte
	seconds := 0
	s.Eventually(func() error {
		seconds++
		cmd := s.command(fmt.Sprint(line, " --timeout ", seconds))
		shown, _ = cmd.CombinedOutput() // the exit code says how it went
		return harness.Expect(cmd.ProcessState.ExitCode() == 1, "%s: %s", line, shown)
	})
	for _, text := range wanted {
		assert.Contains(s.T, string(shown), text, line)
	}
}

// decode runs a command with -o json, whose standard output must be one T and nothing else.
func decode[T any](s *shell, line string, code int) (value T) {
	s.T.Helper()
	require.NoError(s.T, json.Unmarshal([]byte(s.run(line+" -o json", code)), &value), line)
	return value
}

// screen is a command that is running on a terminal.
type screen struct {
	*shell
	cmd      *exec.Cmd
	keyboard io.Writer
	reading  sync.WaitGroup

	mu    sync.Mutex
	shown bytes.Buffer
}

func (s *shell) onTerminal(line string, env ...string) *screen {
	s.T.Helper()
	c := &screen{shell: s, cmd: s.command(line)}
	c.cmd.Env = append(c.cmd.Env, env...)
	terminal, err := pty.StartWithSize(c.cmd, &pty.Winsize{Rows: 30, Cols: 120})
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = terminal.Close() })
	c.keyboard = terminal
	c.reading.Go(func() { _, _ = io.Copy(c, terminal) }) // it ends in an error once the command has gone
	return c
}

func (c *screen) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.Write(text)
}

func (c *screen) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.String()
}

// answer waits for a text to be shown, and then types.
func (c *screen) answer(prompt, keys string) *screen {
	c.T.Helper()
	c.Eventually(func() error {
		return harness.Expect(strings.Contains(c.text(), prompt), "no %q in %q", prompt, c.text())
	})
	_, err := io.WriteString(c.keyboard, keys)
	require.NoError(c.T, err)
	return c
}

// ends waits for the command, checks its exit code and returns all that it wrote.
func (c *screen) ends(code int) string {
	c.T.Helper()
	_ = c.cmd.Wait() // the exit code says how it went
	c.reading.Wait()
	assert.Equal(c.T, code, c.cmd.ProcessState.ExitCode(), c.text())
	return c.text()
}

func chart(folder, template string) harness.Files {
	return harness.Files{
		folder + "/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", folder + "/values.yaml": "v: default",
		folder + "/templates/object.yaml": template,
	}
}
