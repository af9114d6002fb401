// Package timeline answers "is my commit live, and if not, why?".
//
// Whether a commit is live is worked out from git, read sets and statuses, so the answer holds after a lost
// webhook or a restart. The history of deliveries is bounded and in memory; recording it never waits for I/O.
// Each replica answers for the deliveries that it received and the apps that it owns, and the asker merges.
package timeline

import (
	"cmp"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/peers"
	"github.com/hookd/hookd/internal/planner"
)

// maxReason keeps answers small, whatever an error quotes.
const maxReason = 600

// Apps holds the Applications. *store.Cache is one.
type Apps interface {
	Get(namespace, name string) *v1alpha1.Application
	List() []*v1alpha1.Application
}

// Config is what a Service works with. Log and Metrics may be nil.
type Config struct {
	Peers   *peers.Bus
	Planner *planner.Planner
	Names   appspec.Names
	Apps    Apps
	// Unsettled reports whether an app's or a set's status does not yet show a change that has woken it.
	Unsettled func(appID string) bool
	// Set returns the ApplicationSet with an ID, or nil.
	Set func(id string) *v1alpha1.ApplicationSet
	// ArgoCD says what is left to Argo CD now.
	ArgoCD  func() ArgoCD
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

// Service records what happens to pushes, and answers questions. It is safe for concurrent use.
type Service struct {
	config        Config
	pushToApplied prometheus.Histogram
	outcomes      *prometheus.CounterVec

	history     *peers.Topic[Query, history]
	progress    *peers.Topic[commitQuestion, commitAnswer]
	explanation *peers.Topic[string, *Explanation]

	mu      sync.Mutex
	changed chan struct{} // nil while nobody listens
	// Junk has shelves of its own, so that no amount of it displaces a push.
	stored, unmatched, refused shelf[*receipt]
	runs                       shelf[*run]
	apps                       map[string]*memory
	// searches says since when each commit has been waiting for a fresh look at its repository.
	searches map[string]time.Time
}

// New returns a Service that answers its peers.
func New(config Config) *Service {
	config.Log = cmp.Or(config.Log, zap.NewNop())
	factory := promauto.With(config.Metrics)
	s := &Service{
		config: config, apps: map[string]*memory{}, searches: map[string]time.Time{},
		stored: shelf[*receipt]{limit: maxStored}, unmatched: shelf[*receipt]{limit: maxJunk}, refused: shelf[*receipt]{limit: maxJunk},
		runs: shelf[*run]{limit: maxRunWeight},
		pushToApplied: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "hookd_push_to_applied_seconds", Help: "Time from receiving a push to the end of each sync that it caused.",
			Buckets: prometheus.ExponentialBuckets(0.0125, 2, 16),
		}),
		outcomes: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "hookd_pushes_total", Help: "Refs that authentic deliveries announced, by whether an application uses their repository.",
		}, []string{"outcome"}),
	}
	s.outcomes.WithLabelValues(storedLabel)
	s.outcomes.WithLabelValues(string(Unmatched))
	s.history = peers.NewTopic(config.Peers, "timeline-history", s.ownHistory)
	s.progress = peers.NewTopic(config.Peers, "timeline-commit", s.ownProgress)
	s.explanation = peers.NewTopic(config.Peers, "timeline-explain", s.ownExplanation)
	return s
}

// Changed returns a channel that is closed when this replica next has news. Call it again after that, and
// before reading. Other replicas' news does not close it, so a live page should also look every few seconds.
func (s *Service) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

// announce closes Changed's channel. The caller holds s.mu.
func (s *Service) announce() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *Service) refOf(id string) Ref {
	if appset.Owns(id) {
		namespace, name := appset.SplitID(s.config.Names, id)
		return Ref{Kind: v1alpha1.ApplicationSetKind, Namespace: namespace, Name: name}
	}
	namespace, name := s.config.Names.Split(id)
	return Ref{Kind: v1alpha1.ApplicationKind, Namespace: namespace, Name: name}
}

func (r Ref) compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name), cmp.Compare(r.Kind, other.Kind))
}

func brief(text string) string { return operation.Shorten(text, maxReason) }
