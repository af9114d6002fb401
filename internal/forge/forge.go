// Package forge asks GitHub, GitLab and Gitea for pull requests, repositories and branches, and sets commit statuses.
//
// A list is whole or it is an error, since what is missing from one gets deleted. A token goes only
// to the configured API's origin and appears in no error. The hosts' own client libraries are not
// used: they would add megabytes of types to every hookd process for a handful of endpoints each.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/hookd/hookd/internal/credentials"
)

// Kind is a git host's product.
type Kind string

// The hosts that have a client. Forgejo speaks Gitea's API.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// Config says which host to ask, and as whom.
type Config struct {
	Kind Kind
	// API is the host's URL, with or without the API's path. It defaults to github.com or gitlab.com; Gitea needs one.
	API string
	// Token may be empty for public repositories.
	Token string
	// App logs in as a GitHub App instead of with Token.
	App *GitHubApp
	// Connection gives the certificates and the proxy. Its login is not used.
	Connection credentials.Credential
}

// GitHubApp is a GitHub App's identity.
type GitHubApp struct {
	ID int64
	// InstallationID may be 0, to look it up for each repository. Repositories needs it.
	InstallationID int64
	// PrivateKey is in PEM format.
	PrivateKey string
}

// Client is one host, as one user. It is safe for concurrent use, and worth keeping: it remembers
// rate limits and App tokens. A repo is "owner/name"; on GitLab, a project's full path or its ID.
type Client interface {
	// PullRequests lists a repository's pull or merge requests, oldest first.
	PullRequests(ctx context.Context, repo string, query PullRequestQuery) ([]PullRequest, error)
	// Repositories lists the repositories of an organization or group.
	Repositories(ctx context.Context, query RepositoryQuery) ([]Repository, error)
	// Branches lists all of a repository's branches, or only its default one. An empty repository has none.
	Branches(ctx context.Context, repo Repository, all bool) ([]Branch, error)
	// PathExists reports whether a file or directory is there at a branch or commit.
	PathExists(ctx context.Context, repo Repository, ref, path string) (bool, error)
	// SetStatus sets a commit's status, shortening its texts to what the host accepts.
	SetStatus(ctx context.Context, repo, sha string, status Status) error
	// StateOf returns the state of a commit's latest status in a context, or "" if it has none.
	StateOf(ctx context.Context, repo, sha, statusContext string) (State, error)
}

// PullRequestQuery selects pull requests.
type PullRequestQuery struct {
	// Labels must all be on a pull request.
	Labels []string
	// State is for GitLab: opened, closed, merged, locked, or "" for all. The other hosts list open ones.
	State string
}

// PullRequest is a pull or merge request.
type PullRequest struct {
	Number               int64
	Title, Author        string
	Branch, TargetBranch string
	HeadSHA              string
	Labels               []string
}

// RepositoryQuery selects repositories.
type RepositoryQuery struct {
	// Owner is an organization; on GitLab, a group's full path or its ID.
	Owner string
	// IncludeSubgroups, IncludeShared and Topic are for GitLab.
	IncludeSubgroups, IncludeShared bool
	Topic                           string
}

// Repository is a repository as its host lists it.
type Repository struct {
	ID int64
	// Owner is the organization; on GitLab, the full path of the project's group.
	Owner, Name string
	// DefaultBranch is empty if the host says that there are no commits.
	DefaultBranch    string
	HTTPSURL, SSHURL string
	// Labels are the topics; on Gitea, as in Argo CD, the repository's issue labels.
	Labels   []string
	Archived bool
}

// Path is the repo argument of a Client's methods.
func (r Repository) Path() string { return r.Owner + "/" + r.Name }

// CloneURL returns the URL for a generator's cloneProtocol: https, or ssh, which is the default.
func (r Repository) CloneURL(protocol string) (string, error) {
	switch protocol {
	case "", "ssh":
		return r.SSHURL, nil
	case "https":
		return r.HTTPSURL, nil
	}
	return "", fmt.Errorf("cloneProtocol %q is neither ssh nor https", protocol)
}

// Branch is a branch and the commit at its tip.
type Branch struct{ Name, SHA string }

// New returns a client without contacting the host.
func New(config Config) (Client, error) {
	base, err := APIURL(config.Kind, config.API)
	if err != nil {
		return nil, err
	}
	api, err := newAPI(config, base)
	if err != nil {
		return nil, err
	}
	switch config.Kind {
	case GitHub:
		return github{hub{api}}, nil
	case GitLab:
		return gitlab{api}, nil
	default:
		return gitea{hub{api}}, nil
	}
}

// APIURL returns the root of the API that a Config with this Kind and API stands for.
func APIURL(kind Kind, given string) (*url.URL, error) {
	var public, suffix string
	switch kind {
	case GitHub:
		public, suffix = "https://api.github.com", "/api/v3"
	case GitLab:
		public, suffix = "https://gitlab.com", "/api/v4"
	case Gitea:
		suffix = "/api/v1"
	default:
		return nil, fmt.Errorf("git host kind %q is none of %s, %s and %s", kind, GitHub, GitLab, Gitea)
	}
	base, err := url.Parse(strings.TrimRight(cmp.Or(given, public), "/"))
	switch {
	case err != nil || base.Hostname() == "" || base.Scheme != "https" && base.Scheme != "http":
		return nil, errors.New("api must be an https or http URL")
	case base.User != nil || strings.ContainsAny(given, "?#"):
		return nil, errors.New("api must hold no login, query or fragment")
	case kind == GitHub && base.Host == "github.com":
		return url.Parse(public)
	// GitHub's cloud serves its API at the root of a host of its own.
	case kind == GitHub && strings.Contains("."+base.Host, ".api."), strings.HasSuffix(base.Path, suffix):
		return base, nil
	}
	return url.Parse(base.String() + suffix)
}
