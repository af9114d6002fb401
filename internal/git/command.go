package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ErrTimeout is wrapped by the error of a git command that ran out of time.
var ErrTimeout = errors.New("timed out")

const (
	maxStderrBytes = 4 << 10
	maxStdoutBytes = 512 << 20
)

// settings apply to every command. They are not in the mirror's config file because ls-remote runs without one.
var settings = []string{
	"core.hooksPath=" + os.DevNull,
	"core.fsync=none",         // A mirror that a power cut has damaged is fetched again.
	"core.looseCompression=0", // Deflating a large tree delays a push, and the next repack compresses it.
	"core.commitGraph=false",
	"core.deltaBaseCacheLimit=32m",
	"core.packedGitWindowSize=8m",
	"core.packedGitLimit=128m",
	"http.lowSpeedLimit=1",
	"http.lowSpeedTime=60",
}

// inherited are the variables that git may see. Anything else could change results, or hold a secret.
var inherited = []string{
	"PATH", "TMPDIR", "GIT_EXEC_PATH",
	"http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR",
}

// invocation is one run of git.
type invocation struct {
	dir      string // the git directory, or "" for none
	settings []string
	args     []string
	env      []string
	stdin    string
}

func (in invocation) command(ctx context.Context) *exec.Cmd {
	var args []string
	for _, setting := range slices.Concat(settings, in.settings) {
		args = append(args, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(args, in.args...)...)
	cmd.Env = append(environment(in.dir), in.env...)
	// A session of its own has no terminal to prompt on, and its helpers can be killed with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func environment(dir string) []string {
	if dir == "" {
		dir = os.DevNull // Or git would adopt a repository around the working directory.
	}
	env := []string{
		"GIT_DIR=" + dir,
		"HOME=" + os.DevNull, // No .netrc.
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_TERMINAL_PROMPT=0",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_ALLOW_PROTOCOL=https:http:ssh:git",
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	// Git heeds the standard variables only if it was built with OpenSSL.
	if file := cmp.Or(os.Getenv("GIT_SSL_CAINFO"), os.Getenv("SSL_CERT_FILE"), os.Getenv("CURL_CA_BUNDLE")); file != "" {
		env = append(env, "GIT_SSL_CAINFO="+file)
	}
	if dir := cmp.Or(os.Getenv("GIT_SSL_CAPATH"), os.Getenv("SSL_CERT_DIR")); dir != "" {
		env = append(env, "GIT_SSL_CAPATH="+dir)
	}
	return env
}

// run returns what git prints. Its error holds what git complained of, credentials not yet removed.
func run(ctx context.Context, timeout time.Duration, in invocation) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", ErrTimeout, timeout))
	defer cancel()
	stdout, stderr := &cappedBuffer{limit: maxStdoutBytes}, &cappedBuffer{limit: maxStderrBytes}
	cmd := in.command(ctx)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if in.stdin != "" {
		cmd.Stdin = strings.NewReader(in.stdin)
	}
	err := cmd.Run()
	switch {
	case err != nil && ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil && stderr.kept.Len() > 0:
		return "", errors.New(strings.Join(strings.Fields(stderr.kept.String()), " "))
	case err != nil:
		return "", err
	case stdout.overflowed:
		return "", fmt.Errorf("git printed more than %d MiB", maxStdoutBytes>>20)
	}
	return stdout.kept.String(), nil
}

// cappedBuffer keeps the start of what a remote can make arbitrarily long.
type cappedBuffer struct {
	kept       bytes.Buffer
	limit      int
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.kept.Len()
	b.overflowed = b.overflowed || len(p) > room
	b.kept.Write(p[:min(len(p), room)])
	return len(p), nil
}
