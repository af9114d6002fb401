package server

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/artifact"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/digest"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/peers"
	"github.com/hookd/hookd/internal/pinned"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/render"
	"github.com/hookd/hookd/internal/roster"
	"github.com/hookd/hookd/internal/settings"
	"github.com/hookd/hookd/internal/store"
	"github.com/hookd/hookd/internal/target"
	"github.com/hookd/hookd/internal/webhook"
	"github.com/hookd/hookd/internal/worker"
)

const installCRDs = "install the CRDs with: hookd crds | kubectl apply --server-side -f -"

// pipeline is every stage from the webhook to the worker.
type pipeline struct {
	options Options
	log     *zap.Logger
	metrics prometheus.Registerer
	// life outlasts the signal to stop, because draining jobs still need their watches and fetches.
	life    context.Context
	closers []func()
	// opened is set once every field below is; watches that start earlier must look at it first.
	opened atomic.Bool
	// ranJobs tells keepHeapSmall what the process has been busy with.
	ranJobs atomic.Bool
	// sharing keeps an app's events apart from its changing hands.
	sharing sync.RWMutex
	// name is this replica's; watchScope is the namespace whose Applications it watches, or "" for all.
	name, watchScope string

	client     dynamic.Interface
	queue      *queue.Queue
	triggers   *worker.Triggers
	projects   *project.Store
	apps       *store.Cache[v1alpha1.Application]
	resolver   target.Resolver
	worker     *worker.Worker
	webhook    http.Handler
	peers      *peers.Bus
	settings   *settings.Store
	logins     *credentials.Store
	reporting  reporting
	console    console
	roster     *roster.Roster
	sets       *appset.Controller
	remoteApps remoteApps
	argoCD     argoCD
}

func openPipeline(ctx context.Context, options Options, log *zap.Logger, metrics prometheus.Registerer) (*pipeline, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	p := &pipeline{options: options, log: log, metrics: metrics, life: life, closers: []func(){end}}
	p.resolver.Names = appspec.Names{ControlNamespace: options.Namespace}
	// A signal during start-up ends everything at once.
	defer context.AfterFunc(ctx, end)()
	for _, open := range []func() error{
		p.openArgoCD, p.openRoster, p.openSettings, p.openRenderer, p.openQueue, p.openClusterState, p.openPlanner, p.openSets,
		p.openReporting, p.openWorker, p.openWebhook, p.openConsole, p.joinRoster,
	} {
		if err := open(); err != nil {
			p.close()
			return nil, err
		}
	}
	return p, nil
}

func (p *pipeline) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

// whenOpen drops the events of start-up, which ends by looking at everything anyway.
func (p *pipeline) whenOpen(do func()) func() {
	return func() {
		if p.opened.Load() {
			do()
		}
	}
}

func (p *pipeline) resolveAll() { p.resolver.Planner.ResolveAll() }

func (p *pipeline) openRenderer() error {
	p.resolver.Renderer = render.NewPool(render.Config{
		Timeout: p.options.RenderTimeout, MemoryLimit: p.options.RenderMemoryMiB << 20, Log: p.log, Metrics: p.metrics,
	})
	p.closers = append(p.closers, p.resolver.Renderer.Close)
	return nil
}

func (p *pipeline) openQueue() (err error) {
	var replica string
	if p.options.NATSURL != "" {
		replica = p.name
	}
	p.queue, err = queue.Open(p.life, queue.Config{
		URL: p.options.NATSURL, External: p.options.NATS, Replica: replica,
		DataDir: p.options.DataDir, Name: p.options.Namespace, Window: p.options.Debounce,
		Workers: p.options.Workers, OnReconnect: p.whenOpen(p.resolveAll), Log: p.log, Metrics: p.metrics,
	})
	if err != nil {
		return err
	}
	p.closers = append(p.closers, p.queue.Close)
	p.peers = peers.New(p.roster, p.queue)
	p.triggers = worker.NewTriggers(p.resolver.Names, p.queue)
	return nil
}

func (p *pipeline) openClusterState() (err error) {
	if err := p.openApplications(); apierrors.IsNotFound(err) {
		return fmt.Errorf("%w; %s", err, installCRDs)
	} else if err != nil {
		return err
	}
	if p.resolver.Key, err = digest.LoadOrCreate(p.life, p.client, p.options.Namespace); err != nil {
		return err
	}
	p.resolver.Pinned = pinned.New(p.client)
	p.projects, err = project.Open(p.life, project.Config{
		Client: p.client, Namespace: p.options.Namespace, ReadOnly: p.leavesSets(), Log: p.log,
		OnChange: func(name string) { p.whenOpen(func() { p.worker.ProjectChanged(name); p.sets.ProjectsChanged() })() },
	})
	if err != nil {
		return err
	}
	p.resolver.Projects = p.projects
	p.resolver.Clusters, err = clusters.Open(p.life, clusters.Config{
		Local: p.options.Cluster, Client: p.client, Namespace: p.options.Namespace,
		LocalNamespaces: p.options.LocalNamespaces, AllowedExec: p.options.AllowedExec, Log: p.log,
		Template: kube.Config{
			Installation: p.options.Namespace, Partitions: p.watchedPartitions, Health: p.customHealth,
			InstallationID: func() string { return p.settings.Get().InstallationID },
			OnChange:       p.triggers.ObjectChanged, OnReachability: p.triggers.ReachabilityChanged,
		},
		OnConnect: func(cluster *kube.Cluster) { p.triggers.Survey(cluster, p.log) },
		OnChange:  p.whenOpen(p.clustersChanged),
	})
	return err
}

func (p *pipeline) clustersChanged() {
	p.worker.EnqueueAll(func(string) bool { return true })
	p.sets.ClustersChanged()
}

// openApplications watches every namespace if it may, since projects can allow Applications anywhere.
func (p *pipeline) openApplications() (err error) {
	config := store.Config[v1alpha1.Application]{Client: p.client, Resource: v1alpha1.ApplicationResource, Log: p.log, OnChange: p.anyApplicationChanged}
	if len(p.options.LocalNamespaces) == 0 {
		if p.apps, err = store.Open(p.life, config); !apierrors.IsForbidden(err) {
			return err
		}
	}
	p.watchScope, config.Namespace = p.options.Namespace, p.options.Namespace
	p.apps, err = store.Open(p.life, config)
	return err
}

func (p *pipeline) serves(namespace string) bool {
	return namespace == p.options.Namespace || p.projects.AllowsNamespace(namespace)
}

// loginsChanged looks at every app too, since a Secret may be what lets its project use a repository.
func (p *pipeline) loginsChanged() {
	p.resolveAll()
	p.worker.EnqueueAll(p.roster.Owns)
	p.sets.ProjectsChanged()
}

func (p *pipeline) openPlanner() error {
	logins, err := credentials.Watch(p.life, credentials.Config{
		Client: p.client, Namespace: p.options.Namespace, OnChange: p.whenOpen(p.loginsChanged), Log: p.log,
	})
	if err != nil {
		return err
	}
	p.resolver.Repositories = logins
	artifacts, err := artifact.NewStore(artifact.Config{Dir: filepath.Join(p.options.DataDir, "artifacts"), Credentials: logins, Log: p.log})
	if err != nil {
		return err
	}
	mirrors := git.NewMirrors(git.Config{Dir: filepath.Join(p.options.DataDir, "git"), Credentials: logins, Log: p.log, Metrics: p.metrics})
	p.closers = append(p.closers, mirrors.Close)
	p.logins = logins
	config := planner.Config{
		Mirrors: mirrors, Artifacts: artifacts, Wake: p.triggers.InputsChanged, PollInterval: p.options.PollInterval, Log: p.log, Metrics: p.metrics,
	}
	p.reporting.observePlanner(&config)
	p.resolver.Planner = planner.New(config)
	return nil
}

func (p *pipeline) openWorker() error {
	p.worker = worker.New(worker.Config{
		Triggers: p.triggers, Resolver: &p.resolver, Apps: p.apps, Client: p.client, Serves: p.serves, IsArgoCDs: p.isArgoCDs,
		Peers: p.peers, CatchUpSets: p.sets.CatchUp, ForbidsAutoSync: p.forbidsAutoSync, OnSettled: p.sets.AppSettled, OnPass: p.reporting.passEnded,
		SyncTimeout: p.options.SyncTimeout, AuditInterval: p.options.AuditInterval, Log: p.log, Metrics: p.metrics,
	})
	return nil
}

func (p *pipeline) openWebhook() (err error) {
	if p.options.Role == RoleWorker {
		return nil
	}
	config := webhook.Config{
		Secrets: p.options.Secrets, Store: p.queue, Knows: p.knows, Log: p.log, Metrics: p.metrics,
	}
	p.reporting.observeWebhook(&config)
	p.webhook, err = webhook.New(config)
	return err
}

// run works until ctx ends and the jobs under way have finished.
func (p *pipeline) run(ctx context.Context) error {
	planning, stopPlanning := context.WithCancel(p.life)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { p.resolver.Planner.Run(planning); return nil })
	go keepHeapSmall(ctx, func() bool { return p.ranJobs.Swap(false) })
	group.Go(func() error { p.roster.Run(planning); return nil })
	group.Go(func() error { return p.followArgoCD(ctx) })
	if p.options.Role != RoleReceiver {
		group.Go(func() error { return p.queue.ConsumePushes(ctx, p.pushed) })
	}
	group.Go(func() error {
		defer stopPlanning()
		return p.queue.Work(ctx, p.handle)
	})
	return group.Wait()
}
