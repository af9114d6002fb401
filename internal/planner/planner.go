// Package planner decides which apps a change concerns.
//
// Each app's last session leaves a read set. If anything in it changes, the app is
// woken, and that happens before any session can see the change. An app that is
// not woken would read exactly what it read before, and costs nothing.
//
// Locks are taken in this order: a repository's or the artifact watches', then the
// Planner's. Wake is called with one of the former held, never with the latter.
package planner

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hookd/hookd/internal/artifact"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/slot"
)

// Artifacts fetches charts, images and files. *artifact.Store is one.
type Artifacts interface {
	Fetch(ctx context.Context, ref artifact.Ref, notBefore time.Time) (*artifact.Artifact, error)
}

// Config describes a Planner.
type Config struct {
	Mirrors *git.Mirrors
	// Artifacts may be nil if no session asks for one.
	Artifacts Artifacts
	// Wake is told which apps must read their inputs again. It must be quick, and may be called
	// concurrently. Of the Planner's methods it may call Current, Revision, Knows and Declare.
	Wake func(Change)
	// OnRound, if set, hears of each round that had a push to look for or found a move. It is bound as Wake is.
	OnRound func(Round)

	// PollInterval is the longest that a change with no webhook goes unnoticed. The default is 3 minutes.
	PollInterval time.Duration
	// RetryInterval is the wait after a first failure; it doubles up to 30 seconds. The default is 250 ms.
	RetryInterval time.Duration
	// AnnouncementWait is how long to look for a commit that a push has announced. The default is 30 seconds.
	AnnouncementWait time.Duration
	// OutageGrace is how long a repository may fail before its apps are told. The default is 3 minutes.
	OutageGrace time.Duration

	// Fetches is how many repositories of one host are fetched at once for polls and start-up.
	// One that is slow stops counting. The default is four for each CPU.
	Fetches int

	// Log and Metrics may be nil.
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

const (
	maxAncestry      = 4096
	maxRetryInterval = 30 * time.Second
	// maxAnnouncementInterval keeps a late commit from waiting long once it shows.
	maxAnnouncementInterval = 2 * time.Second
)

// Change names the apps that one event concerns.
type Change struct {
	// Apps is sorted and never empty.
	Apps []string
	// Delivery is the webhook delivery that led to it, if one did.
	Delivery string
}

// Planner holds every app's read set, and follows what is in them.
type Planner struct {
	cfg       Config
	metrics   *metrics
	artifacts *artifactWatches
	ancestry  *lru.Cache[[2]string, bool] // whether one commit contains another

	// Fetches are shared, so they run under the Planner's own context and not a caller's.
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup

	mu           sync.RWMutex
	apps         map[string]*app
	declared     map[string]int         // how many apps name each repository key
	repositories map[string]*repository // by key
	turns        map[string]*slot.Pool  // by host
}

// New returns a Planner that is ready for sessions and pushes.
func New(cfg Config) *Planner {
	cfg.PollInterval = cmp.Or(cfg.PollInterval, 3*time.Minute)
	cfg.RetryInterval = cmp.Or(cfg.RetryInterval, 250*time.Millisecond)
	cfg.AnnouncementWait = cmp.Or(cfg.AnnouncementWait, 30*time.Second)
	cfg.OutageGrace = cmp.Or(cfg.OutageGrace, 3*time.Minute)
	cfg.Fetches = cmp.Or(cfg.Fetches, 4*runtime.GOMAXPROCS(0))
	if cfg.Log == nil {
		cfg.Log = zap.NewNop()
	}
	p := &Planner{
		cfg: cfg, metrics: newMetrics(cfg.Metrics), turns: map[string]*slot.Pool{},
		apps: map[string]*app{}, declared: map[string]int{}, repositories: map[string]*repository{},
	}
	p.ancestry, _ = lru.New[[2]string, bool](maxAncestry) // fails only for a size below one
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.artifacts = &artifactWatches{planner: p, watches: map[artifact.Ref]*artifactWatch{}}
	return p
}

// Run does the Planner's periodic work until ctx ends. It then stops every fetch, and
// from there on a session that needs one gets an outage.
func (p *Planner) Run(ctx context.Context) {
	defer p.shutDown()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(p.untilPoll()):
			p.artifacts.checkAll()
			if err := p.cfg.Mirrors.Sweep(); err != nil {
				p.cfg.Log.Warn("cannot delete unused mirrors", zap.Error(err))
			}
		}
	}
}

// Start is Run in the background. No git process outlives the call of stop.
func (p *Planner) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	return func() { cancel(); running.Wait() }
}

func (p *Planner) shutDown() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.working.Wait()
	p.cfg.Mirrors.Close()
}

// Pushed acts on the pushes to a repository, given by its repourl.Key. It returns once the
// repository has been fetched and apps woken, or that has failed; retries go on in the background.
func (p *Planner) Pushed(ctx context.Context, repo string, pushes []queue.Push) {
	// Of several mirrors only the fastest is awaited, so that a dead one cannot hold up later pushes.
	handled := make(chan struct{})
	report, awaited := sync.OnceFunc(func() { close(handled) }), false
	for _, r := range p.remotesOf(repo) {
		awaited = r.announce(pushes, report) || awaited
	}
	if !awaited {
		p.observe(Round{Repo: repo, Started: time.Now(), Unfollowed: pushes})
		return
	}
	select {
	case <-handled:
	case <-ctx.Done():
	case <-p.ctx.Done():
	}
}

// ResolveAll starts a fetch of everything, and wakes the apps that could not get one of their inputs.
func (p *Planner) ResolveAll() {
	p.mu.RLock()
	var failed []*readSet
	for _, a := range p.apps {
		if a.last != nil && a.last.failed {
			failed = append(failed, a.last)
		}
	}
	p.mu.RUnlock()

	for _, r := range p.allRemotes() {
		r.refresh()
	}
	p.artifacts.checkAll()
	p.wake(failed, "")
}

// wake marks read sets as out of date, then reports their apps in one call.
func (p *Planner) wake(sets []*readSet, delivery string) {
	if len(sets) == 0 {
		return
	}
	for _, set := range sets {
		set.stale.Store(true)
	}
	apps := appsOf(sets)
	p.metrics.woken.Add(float64(len(apps)))
	if p.cfg.Wake != nil {
		p.cfg.Wake(Change{Apps: apps, Delivery: delivery})
	}
}

func appsOf(sets []*readSet) []string {
	apps := make([]string, len(sets))
	for i, set := range sets {
		apps[i] = set.app
	}
	slices.Sort(apps)
	return slices.Compact(apps)
}

// spawn starts work that Run waits for, unless Run has ended.
func (p *Planner) spawn(work func()) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.ctx.Err() == nil {
		p.working.Go(work)
	}
}

// after spawns work later.
func (p *Planner) after(delay time.Duration, work func()) *time.Timer {
	return time.AfterFunc(delay, func() { p.spawn(work) })
}

func stopTimer(timer *time.Timer) {
	if timer != nil {
		timer.Stop()
	}
}

// untilPoll is between 80% and all of the interval, so that repositories drift apart.
func (p *Planner) untilPoll() time.Duration { return wait.Jitter(p.cfg.PollInterval*4/5, 0.25) }

func (p *Planner) backoff(limit time.Duration) wait.Backoff {
	return wait.Backoff{Duration: min(p.cfg.RetryInterval, limit), Factor: 2, Steps: math.MaxInt, Cap: limit}
}
