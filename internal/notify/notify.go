// Package notify tells chat rooms and other services when an app fails, degrades, recovers or is deployed.
//
// An event is a change of an app's status, seen by the replica that owns the app, so none is sent twice for a restart.
// Sending never blocks a sync: each receiver has a bounded queue of its own. A receiver's URL is a secret.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/operation"
)

const (
	maxQueued  = 1000
	maxMessage = 2000
)

// Config describes a Notifier. Log and Metrics may be nil.
type Config struct {
	// Slack holds the URLs of Slack-compatible webhooks, and JSON of those that take an Event.
	Slack, JSON []string
	// On lists the kinds of event to send.
	On []Kind
	// PageURL is where notifications link to, if anywhere.
	PageURL string
	// Owns reports whether an app is this replica's.
	Owns func(*v1alpha1.Application) bool
	// FirstRetry is the wait after a first failure; it doubles. The default is a second.
	FirstRetry time.Duration
	Log        *zap.Logger
	Metrics    prometheus.Registerer
}

// Notifier turns changes of Applications into notifications.
type Notifier struct {
	config    Config
	receivers []*receiver
	results   *prometheus.CounterVec

	mu   sync.Mutex
	owed map[types.UID]*owed
}

// New checks the configuration. Nothing is sent until Run.
func New(config Config) (*Notifier, error) {
	config.Log, config.FirstRetry = cmp.Or(config.Log, zap.NewNop()), cmp.Or(config.FirstRetry, time.Second)
	for _, kind := range config.On {
		if !slices.Contains(Kinds(), kind) {
			return nil, fmt.Errorf("event %q is not one of %v", kind, Kinds())
		}
	}
	n := &Notifier{config: config, owed: map[types.UID]*owed{}}
	for i, address := range slices.Concat(config.Slack, config.JSON) {
		r := &receiver{url: strings.TrimSpace(address), slack: i < len(config.Slack), queue: make(chan Event, maxQueued)}
		if r.name = fmt.Sprintf("Slack URL %d", i+1); !r.slack {
			r.name = fmt.Sprintf("webhook URL %d", i+1-len(config.Slack))
		}
		if parsed, err := url.Parse(r.url); err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
			return nil, fmt.Errorf("%s is not an https or http URL", r.name)
		}
		n.receivers = append(n.receivers, r)
	}
	n.results = promauto.With(config.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "hookd_notifications_total", Help: "Notifications, by whether they were sent, failed or were dropped for lack of room.",
	}, []string{"result"})
	for _, result := range []string{"sent", "failed", "dropped"} {
		n.results.WithLabelValues(result)
	}
	return n, nil
}

// ApplicationChanged is to be told of every change to an Application; before or after may be nil. It never blocks.
func (n *Notifier) ApplicationChanged(before, after *v1alpha1.Application) {
	events := n.eventsOf(before, after)
	if len(events) == 0 || !n.config.Owns(after) {
		return
	}
	for _, event := range events {
		if slices.Contains(n.config.On, event.Kind) {
			n.enqueue(n.complete(event))
		}
	}
}

// eventsOf follows other replicas' apps too, so that what is owed is known when one of them moves here.
func (n *Notifier) eventsOf(before, after *v1alpha1.Application) []Event {
	n.mu.Lock()
	defer n.mu.Unlock()
	if before == nil {
		return nil
	}
	if after == nil || after.UID != before.UID || after.DeletionTimestamp != nil {
		delete(n.owed, before.UID)
		return nil
	}
	if n.owed[after.UID] == nil {
		n.owed[after.UID] = new(owedBy(before))
	}
	return n.owed[after.UID].advance(before, after)
}

func (n *Notifier) complete(event Event) Event {
	event.Time, event.Message = time.Now().UTC(), operation.Shorten(event.Message, maxMessage)
	if n.config.PageURL != "" {
		event.URL = fmt.Sprintf("%s/applications/%s/%s", strings.TrimRight(n.config.PageURL, "/"), event.Namespace, event.Application)
	}
	return event
}

func (n *Notifier) enqueue(event Event) {
	for _, r := range n.receivers {
		select {
		case r.queue <- event:
		default:
			n.results.WithLabelValues("dropped").Inc()
		}
	}
}

// Run sends notifications, in order for each receiver, until ctx ends. It then gives what is queued one brief try.
func (n *Notifier) Run(ctx context.Context) {
	var senders sync.WaitGroup
	for _, r := range n.receivers {
		senders.Go(func() { n.serve(ctx, r) })
	}
	senders.Wait()
}
