package sources_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/giteatest"
	"github.com/hookd/hookd/test/harness"
)

// gitIn runs the git client with a login for a URL.
func gitIn(t *testing.T, dir, url string, login credentials.Credential, args ...string) {
	t.Helper()
	env, cleanup, err := login.GitEnv(url)
	require.NoError(t, err)
	defer cleanup()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "maintenance.auto=false", "-c", "user.name=Tester", "-c", "user.email=tester@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}, env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestGitPushToGiteaChangesTheObjectOverHTTPAndSSH(t *testing.T) {
	e := harness.New(t, "--poll-interval=1h")
	const repo = "acme/shop"
	ctx := t.Context()
	gitea, err := giteatest.Start(ctx, giteatest.Config{Dir: t.TempDir(), SSH: true})
	require.NoError(t, err)
	t.Cleanup(gitea.Stop)
	require.NoError(t, gitea.CreateOrg(ctx, "acme"))
	require.NoError(t, gitea.CreateRepo(ctx, repo, giteatest.RepoOptions{Private: true}))
	require.NoError(t, gitea.CreateWebhook(ctx, repo, e.Hookd.URL+"/api/webhook", harness.Secret))
	key, err := gitea.CreateSSHKey(ctx)
	require.NoError(t, err)
	httpURL, sshURL := gitea.HTTPURL(repo), gitea.SSHURL(repo)
	logins := map[string]credentials.Credential{
		httpURL: {Username: giteatest.Admin, Password: gitea.Token},
		sshURL:  {SSHPrivateKey: key, KnownHosts: gitea.KnownHosts},
	}
	clone := t.TempDir()
	gitIn(t, clone, httpURL, logins[httpURL], "clone", httpURL, ".")
	push := func(url, v string) {
		for _, name := range []string{"http", "ssh"} {
			require.NoError(t, os.MkdirAll(filepath.Join(clone, name), 0o750))
			require.NoError(t, os.WriteFile(filepath.Join(clone, name, "a.yaml"), []byte(harness.Versioned(name, v)), 0o600))
		}
		for _, args := range [][]string{{"add", "."}, {"commit", "--message", v}, {"push", url, "main"}} {
			gitIn(t, clone, url, logins[url], args...)
		}
	}
	deployed := func(v string) {
		t.Helper()
		e.WaitVersion("http", v)
		e.WaitVersion("ssh", v)
	}

	push(httpURL, "first")
	createRepository(e, "http", httpURL, fmt.Sprintf("username: %s, password: %q", giteatest.Admin, gitea.Token))
	createRepository(e, "ssh", sshURL, fmt.Sprintf("sshPrivateKey: %q", key))
	e.CreateApp("http", harness.Automated, source("repoURL: %q", httpURL))
	e.CreateApp("ssh", harness.Automated, source("repoURL: %q", sshURL))
	e.WaitCondition("ssh", "ComparisonError", "argocd-ssh-known-hosts-cm")
	e.In(e.Control).Create(harness.ConfigMaps, harness.ConfigMap("argocd-ssh-known-hosts-cm", "ssh_known_hosts", gitea.KnownHosts))
	deployed("first")

	push(httpURL, "over HTTP")
	deployed("over HTTP")
	push(sshURL, "over SSH")
	deployed("over SSH")
	assertNoTrace(e, gitea.Token, strings.Split(key, "\n")[3])
}
