package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/apiclient"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/repourl"
	"github.com/hookd/hookd/internal/timeline"
)

// checkServer reads the readiness probe, which covers NATS.
func checkServer(ctx context.Context, config Config) (findings []Finding, answers bool) {
	err := config.Server.Ready(ctx)
	refusal, answered := errors.AsType[*apiclient.Error](err)
	switch {
	case err == nil:
		return []Finding{{"server", OK, "hookd is ready", ""}, {"NATS", OK, "pushes can be stored", ""}}, true
	case !answered || refusal.Status != http.StatusServiceUnavailable:
		remedy := cmp.Or(config.Advise(err), "Check that hookd is running, and that --server is its address.")
		return []Finding{{"server", Failed, err.Error(), remedy}}, false
	case strings.Contains(refusal.Message, "NATS"):
		return []Finding{
			{"server", OK, "hookd answers", ""},
			{"NATS", Failed, refusal.Message, "Check --nats-url and its credentials, that JetStream is on, and that the disk has room. Until then, only polling deploys."},
		}, true
	}
	return []Finding{{"server", Failed, refusal.Message, "Wait a moment, then read hookd's log."}}, true
}

func unchecked(check string, config Config, err error) []Finding {
	return []Finding{{check, Warning, "not checked: " + err.Error(), config.Advise(err)}}
}

// checkRepositories asks hookd, which has the credentials, about one app of each repository.
func checkRepositories(ctx context.Context, config Config) (findings []Finding) {
	users, err := repositoryUsers(ctx, config)
	if err != nil {
		return unchecked("repositories", config, err)
	}
	for _, url := range slices.Sorted(maps.Keys(users)) {
		app := users[url].Name
		explanation, err := config.Server.Explain(ctx, config.Namespace, app)
		if err != nil {
			return append(findings, unchecked("repositories", config, err)...)
		}
		i := slices.IndexFunc(explanation.Inputs, func(in timeline.Input) bool { return in.URL == url })
		if explanation.Left {
			findings = append(findings, Finding{"Argo CD", Warning, explanation.Reason,
				"hookd deploys nothing that it leaves to Argo CD. Stop Argo CD's controllers or, with --beside-argocd, run: hookd migrate adopt"})
		} else if i < 0 {
			findings = append(findings, Finding{"repositories", Warning, url + " has not been read: " + explanation.Reason, "See: hookd explain " + app})
		} else if problem := explanation.Inputs[i].Error; problem != "" {
			findings = append(findings, Finding{"repositories", Failed, url + ": " + problem, "Check the URL, the revision and the repository's Secret. See: hookd explain " + app})
		}
	}
	if len(findings) == 0 {
		return []Finding{{"repositories", OK, fmt.Sprintf("%d in use, none failing", len(users)), ""}}
	}
	return slices.Compact(findings)
}

// repositoryUsers picks the best witness for each URL.
func repositoryUsers(ctx context.Context, config Config) (map[string]*v1alpha1.Application, error) {
	list, err := config.Client.Resource(v1alpha1.ApplicationResource).Namespace(config.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	users := map[string]*v1alpha1.Application{}
	for _, item := range list.Items {
		var app v1alpha1.Application
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &app); err != nil {
			return nil, fmt.Errorf("application %s: %w", item.GetName(), err)
		}
		for _, source := range appspec.Sources(&app) {
			if url := repourl.Redact(source.RepoURL); users[url] == nil || worthAsWitness(&app) > worthAsWitness(users[url]) {
				users[url] = &app
			}
		}
	}
	return users, nil
}

// worthAsWitness prefers an app that hookd reads, and then one that renders, so that its own faults are not blamed on the repository.
func worthAsWitness(app *v1alpha1.Application) (worth int) {
	if appspec.Adopted(app) {
		worth += 2
	}
	if app.Status.Sync.Status == v1alpha1.SyncStatusSynced {
		worth++
	}
	return worth
}

func checkWebhook(ctx context.Context, config Config) []Finding {
	pushes, err := config.Server.Pushes(ctx, timeline.Query{Limit: 200})
	if err != nil {
		return unchecked("webhook", config, err)
	}
	return judgeDeliveries(pushes)
}

// judgeDeliveries reports each trouble that no later delivery has shown to be over. The newest push comes first.
func judgeDeliveries(pushes []timeline.Push) (findings []Finding) {
	seen, accepted := map[string]bool{}, 0
	for _, push := range pushes {
		subject := cmp.Or(push.Repository, push.Host)
		switch {
		case push.Outcome == timeline.Ignored && push.Repository == "", push.Host == "unknown":
			continue
		case push.Delivery != "" && push.Outcome != timeline.Refused && push.Outcome != timeline.Unmatched:
			accepted++
			seen[push.Host] = true
		case seen[subject]:
		case push.Outcome == timeline.Refused:
			findings = append(findings, Finding{"webhook", Warning, fmt.Sprintf("a delivery from %s was refused: %s", push.Host, push.Reason), remedyFor(push.Status)})
		case push.Outcome == timeline.Unmatched:
			findings = append(findings, Finding{"webhook", Warning, "no application uses " + push.Repository,
				"Remove that webhook, or spell the repoURL as the git host does. The nearest in use is " + cmp.Or(push.Nearest, "none") + "."})
		default:
			findings = append(findings, Finding{"webhook", Warning, "the latest push to " + push.Repository + " came with no webhook",
				"Add one for push events that posts to /api/webhook, and check that the git host can reach it."})
		}
		seen[subject] = true
	}
	switch {
	case len(findings) > 0:
		return findings
	case accepted == 0:
		return []Finding{{"webhook", Warning, "no push has been delivered since hookd started", "Add a webhook that posts to /api/webhook, push a commit, and run: hookd pushes"}}
	}
	return []Finding{{"webhook", OK, fmt.Sprintf("%d recent pushes were delivered", accepted), ""}}
}

// remedyFor says what to do about a delivery that was refused with an HTTP status.
func remedyFor(status int) string {
	switch status {
	case http.StatusUnauthorized:
		return "Check that the webhook's secret is the one in HOOKD_WEBHOOK_SECRET."
	case http.StatusBadRequest, http.StatusMethodNotAllowed:
		return "Check that the webhook posts JSON, and that nothing on the way alters or cuts off the body."
	case http.StatusRequestEntityTooLarge:
		return "Polling deploys such a push. Have the webhook send only push and pull request events."
	}
	return "Polling deploys such a push. If it happens again, read hookd's log and check the network from the git host."
}
