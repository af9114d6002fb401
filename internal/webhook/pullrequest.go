package webhook

import (
	"encoding/json"

	"github.com/go-playground/webhooks/v6/gitea"
	"github.com/go-playground/webhooks/v6/gitlab"
)

// giteaPullRequestEvents are those that can change what a generator lists, which reviews and comments cannot.
var giteaPullRequestEvents = []gitea.Event{gitea.PullRequestEvent, gitea.PullRequestLabelEvent, gitea.PullRequestSyncEvent}

// parseHubPullRequest reads GitHub's event and Gitea's. Only the repository matters, as the list comes from the host's API.
func parseHubPullRequest(d delivery) (*event, error) {
	payload, err := decodeHub(d)
	return &event{urls: payload.urls(), changes: []change{pullRequestsChanged}}, err
}

func parseGitLabMergeRequest(body []byte) (*event, error) {
	var payload struct{ Project gitlab.Project }
	err := json.Unmarshal(body, &payload)
	return &event{urls: gitLabURLs(payload.Project), changes: []change{pullRequestsChanged}}, err
}
