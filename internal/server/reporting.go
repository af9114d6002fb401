package server

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appmetrics"
	"github.com/hookd/hookd/internal/commitstatus"
	"github.com/hookd/hookd/internal/notify"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/timeline"
	"github.com/hookd/hookd/internal/webhook"
	"github.com/hookd/hookd/internal/worker"
)

// ReportingOptions are the settings of commit statuses and notifications.
type ReportingOptions struct {
	CommitStatus        []string
	CommitStatusContext string

	NotifySlack, NotifyWebhook []string
	NotifyOn                   []string

	// LinkURL is the page's address, as statuses and notifications link to it.
	LinkURL string
}

// Register adds the options' flags.
func (o *ReportingOptions) Register(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.CommitStatus, "commit-status", nil, "post commit statuses for the repositories under a URL, as in github=https://github.com/acme; also gitlab= and gitea=")
	flags.StringVar(&o.CommitStatusContext, "commit-status-context", "hookd", "name of the status among a commit's checks")
	flags.StringSliceVar(&o.NotifySlack, "notify-slack", nil, "Slack-compatible webhook URLs to notify; prefer the variable")
	flags.StringSliceVar(&o.NotifyWebhook, "notify-webhook", nil, "URLs to post notifications to as plain JSON; prefer the variable")
	flags.StringSliceVar(&o.NotifyOn, "notify-on", []string{"failed", "degraded", "recovered", "deployed"}, "events to notify of")
	flags.StringVar(&o.LinkURL, "link-url", "", "address of hookd's page, for links in commit statuses and notifications")
}

// reporting is everything that tells people what the pipeline does. None of it is called before openReporting.
type reporting struct {
	timeline *timeline.Service
	apps     *appmetrics.Collector
	// These are nil unless they are configured.
	statuses *commitstatus.Poster
	notifier *notify.Notifier
}

func (r *reporting) observePlanner(config *planner.Config) {
	config.OnRound = func(round planner.Round) {
		r.timeline.Planned(round)
		if r.statuses != nil {
			r.statuses.Planned(round)
		}
	}
}

func (r *reporting) observeWebhook(config *webhook.Config) {
	config.OnDelivery = func(delivery webhook.Delivery) {
		r.timeline.Delivered(delivery)
		if r.statuses != nil {
			r.statuses.Delivered(delivery)
		}
	}
}

func (r *reporting) passEnded(report worker.Report) {
	r.timeline.PassEnded(report)
	if report.OperationEnded {
		r.apps.SyncEnded(report.Application)
	}
}

func (r *reporting) applicationChanged(before, after *v1alpha1.Application) {
	r.timeline.ApplicationChanged(before, after)
	if after == nil {
		r.apps.Forget(before)
	}
	if r.notifier != nil {
		r.notifier.ApplicationChanged(before, after)
	}
}

func (p *pipeline) openReporting() error {
	p.reporting.timeline = timeline.New(timeline.Config{
		Peers: p.peers, Planner: p.resolver.Planner, Names: p.resolver.Names, Apps: p.apps,
		Unsettled: p.triggers.Claims.Unsettled, Set: p.sets.Get, ArgoCD: p.leftToArgoCD, Log: p.log, Metrics: p.metrics,
	})
	p.reporting.apps = appmetrics.New(appmetrics.Config{
		Apps: func() []*v1alpha1.Application {
			return slices.DeleteFunc(p.apps.List(), func(app *v1alpha1.Application) bool { return !p.owns(app) })
		},
		Server: p.serverOf,
	})
	if err := p.metrics.Register(p.reporting.apps); err != nil {
		return err
	}
	if err := p.openCommitStatuses(); err != nil {
		return fmt.Errorf("--commit-status: %w", err)
	}
	if err := p.openNotifier(); err != nil {
		return fmt.Errorf("notifications: %w", err)
	}
	return nil
}

func (p *pipeline) owns(app *v1alpha1.Application) bool {
	return p.serves(app.Namespace) && p.peers.Owns(p.resolver.Names.ID(app)) && !p.isArgoCDs(app)
}

func (p *pipeline) serverOf(app *v1alpha1.Application) string {
	if app.Spec.Destination.Server != "" {
		return app.Spec.Destination.Server
	}
	cluster, err := p.resolver.Clusters.Resolve(app.Spec.Destination, app.Spec.Project)
	if err != nil {
		return ""
	}
	return cluster.Server()
}

func (p *pipeline) openCommitStatuses() error {
	options := p.options.Reporting
	if len(options.CommitStatus) == 0 {
		return nil
	}
	config := commitstatus.Config{
		Context: options.CommitStatusContext, PageURL: options.LinkURL, Logins: p.logins, Peers: p.peers,
		Progress: p.reporting.timeline.FetchedCommit, Ancestors: p.resolver.Planner.Ancestors, Log: p.log, Metrics: p.metrics,
	}
	for _, text := range options.CommitStatus {
		target, err := commitstatus.ParseTarget(text)
		if err != nil {
			return err
		}
		config.Targets = append(config.Targets, target)
	}
	p.reporting.statuses = commitstatus.New(config)
	p.inBackground(p.reporting.statuses.Run)
	return nil
}

func (p *pipeline) openNotifier() (err error) {
	options := p.options.Reporting
	if len(options.NotifySlack)+len(options.NotifyWebhook) == 0 {
		return nil
	}
	config := notify.Config{
		Slack: options.NotifySlack, JSON: options.NotifyWebhook, PageURL: options.LinkURL, Owns: p.owns, Log: p.log, Metrics: p.metrics,
	}
	for _, kind := range options.NotifyOn {
		config.On = append(config.On, notify.Kind(kind))
	}
	if p.reporting.notifier, err = notify.New(config); err == nil {
		p.inBackground(p.reporting.notifier.Run)
	}
	return err
}

// inBackground runs work until the pipeline closes, which waits for it.
func (p *pipeline) inBackground(work func(context.Context)) {
	ctx, stop := context.WithCancel(p.life)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	p.closers = append(p.closers, running.Wait, stop)
}
