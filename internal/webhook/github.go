package webhook

import (
	"encoding/json"

	"github.com/go-playground/webhooks/v6/github"
)

const (
	gitHubEventHeader     = "X-GitHub-Event"
	gitHubSignatureHeader = "X-Hub-Signature-256"
)

var gitHubHost = &gitHost{
	name:      GitHub,
	sent:      hasHeader(gitHubEventHeader, gitHubSignatureHeader),
	idHeaders: []string{"X-GitHub-Delivery"},
	// GitHub signs the body as sent, even when it is a form.
	authentic: func(d delivery, secrets []string) bool { return hubSignedBy(secrets, d, gitHubSignatureHeader) },
	parse:     parseGitHub,
}

func parseGitHub(d delivery) (*event, error) {
	switch github.Event(d.header.Get(gitHubEventHeader)) {
	case github.PushEvent:
		push, err := decodeHub(d)
		return &event{urls: push.urls(), changes: []change{{push.Ref, push.Before, push.After}}}, err
	case github.PullRequestEvent:
		return parseHubPullRequest(d)
	case "":
		return nil, errNoEventName
	}
	return nil, nil
}

// hubPayload is what hookd needs of GitHub's events, and of Gitea's about pull requests.
// The library's type for a push holds every commit too, and filling it was the largest cost of a delivery.
type hubPayload struct {
	Ref        string `json:"ref"`
	Before     string `json:"before"`
	After      string `json:"after"`
	Repository struct {
		CloneURL string `json:"clone_url"`
		SSHURL   string `json:"ssh_url"`
		HTMLURL  string `json:"html_url"`
	} `json:"repository"`
}

func (p hubPayload) urls() []string {
	return []string{p.Repository.CloneURL, p.Repository.SSHURL, p.Repository.HTMLURL}
}

func decodeHub(d delivery) (payload hubPayload, err error) {
	body, err := d.json()
	if err == nil {
		err = json.Unmarshal(body, &payload)
	}
	return payload, err
}
