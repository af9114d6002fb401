package workspace

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/repourl"
)

const helperTimeout = 10 * time.Second

// ownLogins asks the user's git credential helpers for each http(s) repository. SSH finds the user's keys by itself.
func ownLogins(ctx context.Context, repoURLs []string) (*credentials.Store, error) {
	var data credentials.Data
	for _, repoURL := range repoURLs {
		if login := askGit(ctx, repoURL); login["password"] != "" {
			data.Secrets = append(data.Secrets, credentials.Secret{
				Name: "(your git credentials for " + repourl.Redact(repoURL) + ")",
				Data: map[string]string{"url": repoURL, "username": login["username"], "password": login["password"]},
			})
		}
	}
	return credentials.NewStore(data)
}

// askGit never prompts, since the repository may well be public.
func askGit(ctx context.Context, repoURL string) map[string]string {
	parsed, err := url.Parse(repoURL)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "-c", "credential.interactive=false", "credential", "fill")
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "GCM_INTERACTIVE=never")
	cmd.Stdin, cmd.WaitDelay = strings.NewReader("url="+parsed.String()+"\n\n"), time.Second
	answer, _ := cmd.Output() // it fails when no helper has a login
	login := map[string]string{}
	for line := range strings.Lines(string(answer)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		login[name] = value
	}
	return login
}
