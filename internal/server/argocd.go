package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/migrate"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/timeline"
)

var errArgoCD = errors.New("hookd writes nothing while Argo CD's controller is running; stop that, or start hookd with --beside-argocd")

// argoCD is what hookd knows of an Argo CD in its namespace.
type argoCD struct {
	lookout *migrate.Lookout
	// division changes under the pipeline's sharing lock.
	division atomic.Pointer[division]
}

// division is how work is divided between hookd and Argo CD, for as long as the same controllers run.
type division struct {
	// standby leaves everything to Argo CD; leavesSets, the ApplicationSets.
	standby, leavesSets bool
	// lasts ends with the division, and with it every job that began under it.
	lasts context.Context
	end   context.CancelFunc
}

func (p *pipeline) divide(running migrate.Presence) *division {
	d := &division{standby: running.Applications != "" && !p.options.BesideArgoCD, leavesSets: running != migrate.Presence{}}
	d.lasts, d.end = context.WithCancel(p.life)
	return d
}

// openArgoCD comes first in start-up, because it decides whether anything may be written.
func (p *pipeline) openArgoCD() error {
	client, err := dynamic.NewForConfig(kube.Tune(p.options.Cluster))
	if err != nil {
		return err
	}
	if p.argoCD.lookout, err = migrate.Watch(p.life, client, p.options.Namespace); err != nil {
		return err
	}
	running := p.argoCD.lookout.Presence()
	if p.argoCD.division.Store(p.divide(running)); p.leavesSets() || p.options.BesideArgoCD {
		p.logDivision(running)
	}
	p.options.Cluster = rest.CopyConfig(p.options.Cluster)
	p.options.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return standbyTransport{next, p} })
	return p.metrics.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "hookd_argocd_standby", Help: "1 while hookd writes nothing because Argo CD's controller is running.",
	}, func() float64 {
		if p.standsBy() {
			return 1
		}
		return 0
	}))
}

func (p *pipeline) standsBy() bool   { return p.argoCD.division.Load().standby }
func (p *pipeline) leavesSets() bool { return p.argoCD.division.Load().leavesSets }

// isArgoCDs reports whether an app, which may be nil, is left to Argo CD.
func (p *pipeline) isArgoCDs(app *v1alpha1.Application) bool {
	return app != nil && (p.standsBy() || p.options.BesideArgoCD && !appspec.Adopted(app))
}

// leftToArgoCD takes the lock so that, at a takeover, the planner knows each app that it no longer names.
func (p *pipeline) leftToArgoCD() (left timeline.ArgoCD) {
	p.sharing.RLock()
	defer p.sharing.RUnlock()
	if p.standsBy() {
		left.Standby = "hookd is standing by while " + cmp.Or(p.argoCD.lookout.Presence().Applications, "Argo CD") + " runs"
	} else if !p.options.BesideArgoCD {
		return left
	}
	left.Apps = slices.DeleteFunc(p.apps.List(), func(app *v1alpha1.Application) bool { return !p.serves(app.Namespace) || !p.isArgoCDs(app) })
	return left
}

func (p *pipeline) logDivision(running migrate.Presence) {
	switch {
	case p.standsBy():
		p.log.Warn("standing by", zap.String("controller", running.Applications), zap.Error(errArgoCD))
	case p.options.BesideArgoCD:
		p.log.Info("handling only adopted applications", zap.Bool("applicationSets", !p.leavesSets()))
	case p.leavesSets():
		p.log.Warn("leaving ApplicationSets to Argo CD's controller", zap.String("controller", running.ApplicationSets))
	default:
		p.log.Info("taking over, as Argo CD has stopped")
	}
}

// followArgoCD divides the work anew whenever one of Argo CD's controllers starts or stops.
func (p *pipeline) followArgoCD(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-p.argoCD.lookout.Changed():
		}
		running := p.argoCD.lookout.Presence()
		before, next := p.argoCD.division.Load(), p.divide(running)
		if next.standby == before.standby && next.leavesSets == before.leavesSets {
			next.end()
			continue
		}
		p.redivide(before, next)
		p.logDivision(running)
		p.sets.EnqueueAll()
		p.worker.EnqueueAll(p.roster.Owns)
		if !next.leavesSets {
			p.createDefaultProject(ctx)
		}
	}
}

// redivide treats what hookd gains as it does apps from another replica: nothing is pruned until they have rendered.
func (p *pipeline) redivide(before, next *division) {
	p.sharing.Lock()
	defer p.sharing.Unlock()
	before.end()
	p.argoCD.division.Store(next)
	if before.standby && !next.standby {
		p.worker.Adopt(p.roster.Owns, true)
	}
	for _, id := range p.sets.IDs() {
		if !next.leavesSets && p.roster.Owns(id) {
			p.triggers.Claims.Restart(id)
		}
	}
}

// createDefaultProject makes up for a start-up that could only assume the project. Opening a store creates it.
func (p *pipeline) createDefaultProject(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if _, err := project.Open(ctx, project.Config{Client: p.client, Namespace: p.options.Namespace}); err != nil {
		p.log.Warn("creating the default project failed", zap.Error(err))
	}
}

// admit lets go of an app or set that is Argo CD's. Such an app's status then stands for its claims.
func (p *pipeline) admit(id string) (lasts context.Context, ours bool) {
	p.sharing.RLock()
	defer p.sharing.RUnlock()
	switch isSet := appset.Owns(id); {
	case isSet && p.leavesSets():
		p.releaseSet(id)
	case !isSet && (p.standsBy() || p.isArgoCDs(p.apps.Get(p.resolver.Names.Split(id)))):
		p.worker.Release(id)
	default:
		return p.argoCD.division.Load().lasts, true
	}
	return nil, false
}

// anyApplicationChanged keeps what Argo CD does to its own apps out of the notifications.
func (p *pipeline) anyApplicationChanged(before, after *v1alpha1.Application) {
	if !p.opened.Load() || after != nil && !p.serves(after.Namespace) {
		return
	}
	if p.isArgoCDs(after) {
		p.queue.Enqueue(queue.Job{App: p.resolver.Names.ID(after), Bulk: true}) // which reads its claims
		p.sets.AppChanged(before, after)
		p.console.applicationChanged(before, after)
		return
	}
	if after != nil && p.isArgoCDs(before) && p.roster.Owns(p.resolver.Names.ID(after)) {
		p.triggers.Claims.Touch(p.resolver.Names.ID(after))
		p.resolver.Planner.Declare(p.resolver.Names.ID(after), appspec.RepoURLs(after))
	}
	p.applicationChanged(before, after)
}

// forbidsAutoSync waits for no set that hookd does not reconcile.
func (p *pipeline) forbidsAutoSync(app *v1alpha1.Application) bool {
	return !p.leavesSets() && p.sets.ForbidsAutoSync(app)
}

// standbyTransport refuses the writes that come from no job, such as a sync asked for on the page.
type standbyTransport struct {
	next     http.RoundTripper
	pipeline *pipeline
}

func (t standbyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	writes := request.Method != http.MethodGet && !request.URL.Query().Has("dryRun")
	if writes && t.pipeline.standsBy() && strings.Contains(request.URL.Path, "/apis/"+v1alpha1.Group+"/") {
		if request.Body != nil {
			_ = request.Body.Close() // a transport must, and it was never read
		}
		return nil, errArgoCD
	}
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t standbyTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
