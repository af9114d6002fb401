// Package appmetrics exports Argo CD's two per-application metrics, so that existing dashboards and alerts go on working.
//
// Each replica exports only the apps that it owns, so a sum over replicas counts each app once.
package appmetrics

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/repourl"
	"github.com/hookd/hookd/internal/store"
	"github.com/hookd/hookd/internal/target"
)

// Config says which apps there are.
type Config struct {
	// Apps returns the Applications that this replica owns.
	Apps func() []*v1alpha1.Application
	// Server returns the URL of an app's destination, or "" if it has none.
	Server func(*v1alpha1.Application) string
}

// Collector is a prometheus.Collector. It costs nothing between scrapes.
type Collector struct {
	config      Config
	info, syncs *prometheus.Desc

	mu sync.Mutex
	// counts take a sixth of the memory of a CounterVec, and an app's are dropped without a search.
	counts map[types.NamespacedName][]syncCount
}

// syncKind is what tells one app's syncs apart.
type syncKind struct {
	project, server string
	phase           v1alpha1.OperationPhase
	dryRun          bool
}

type syncCount struct {
	syncKind
	count float64
}

// New returns a collector, for the caller to register.
func New(config Config) *Collector {
	return &Collector{
		config: config, counts: map[types.NamespacedName][]syncCount{},
		info: prometheus.NewDesc("argocd_app_info", "One series for each application, with its state in the labels.", []string{
			"namespace", "name", "project", "autosync_enabled", "repo", "dest_server", "dest_namespace", "sync_status", "health_status", "operation",
		}, nil),
		syncs: prometheus.NewDesc("argocd_app_sync_total", "Syncs of each application that have ended.", []string{
			"namespace", "name", "project", "dest_server", "phase", "dry_run",
		}, nil),
	}
}

// SyncEnded counts the operation in an app's status.
func (c *Collector) SyncEnded(app *v1alpha1.Application) {
	state := app.Status.OperationState
	if state == nil {
		return
	}
	kind := syncKind{target.ProjectOf(app), c.config.Server(app), state.Phase, operation.IsDryRun(state)}
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.counts[store.NameOf(app)]
	if i := slices.IndexFunc(counts, func(s syncCount) bool { return s.syncKind == kind }); i >= 0 {
		counts[i].count++
	} else {
		c.counts[store.NameOf(app)] = append(counts, syncCount{kind, 1})
	}
}

// Forget drops the counts of an app that has gone.
func (c *Collector) Forget(app *v1alpha1.Application) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.counts, store.NameOf(app))
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- c.info
	descriptions <- c.syncs
}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(metrics chan<- prometheus.Metric) {
	c.collectSyncs(metrics)
	for _, app := range c.config.Apps() {
		var repo, activity string
		if sources := appspec.Sources(app); len(sources) > 0 {
			repo = strings.TrimSuffix(strings.ToLower(repourl.Redact(sources[0].RepoURL)), ".git")
		}
		if app.DeletionTimestamp != nil {
			activity = "delete"
		} else if state := app.Status.OperationState; app.Operation != nil || state != nil && state.Phase == v1alpha1.OperationRunning {
			activity = "sync"
		}
		send(metrics, c.info, prometheus.GaugeValue, 1,
			app.Namespace, app.Name, target.ProjectOf(app), strconv.FormatBool(appspec.Automated(app) != nil), repo, c.config.Server(app),
			app.Spec.Destination.Namespace, string(cmp.Or(app.Status.Sync.Status, v1alpha1.SyncStatusUnknown)),
			string(cmp.Or(app.Status.Health.Status, v1alpha1.HealthUnknown)), activity)
	}
}

func (c *Collector) collectSyncs(metrics chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for app, counts := range c.counts {
		for _, s := range counts {
			send(metrics, c.syncs, prometheus.CounterValue, s.count, app.Namespace, app.Name, s.project, s.server, string(s.phase), strconv.FormatBool(s.dryRun))
		}
	}
}

// send leaves out a series with malformed text, so that one app cannot fail the scrape.
func send(metrics chan<- prometheus.Metric, series *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	if metric, err := prometheus.NewConstMetric(series, kind, value, labels...); err == nil {
		metrics <- metric
	}
}
