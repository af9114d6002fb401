// Package webhook receives push events from git hosts.
//
// No JSON is parsed before its sender has proved knowledge of a secret, and a
// push is answered with 202 only once it is stored.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/errgroup"

	"github.com/hookd/hookd/internal/queue"
)

// Store keeps pushes durably.
type Store interface {
	StorePush(ctx context.Context, push queue.Push) error
}

// Config configures New. Log and Metrics may be nil.
type Config struct {
	Secrets Secrets
	Store   Store
	// Knows reports whether an app uses the repository with this repourl.Key.
	Knows func(repoKey string) bool
	// OnDelivery, if set, hears of every request before it is answered. It must be quick.
	OnDelivery func(Delivery)
	Log        *zap.Logger
	Metrics    prometheus.Registerer
}

// Delivery is a request, and how it was answered.
type Delivery struct {
	// ID is the git host's, or a random one for a push that came with none.
	ID     string
	Host   Host
	At     time.Time
	Status int
	Answer string
	// Pushes is what an authentic request announced. They were stored if Status is 202.
	Pushes []queue.Push
}

type handler struct {
	config     Config
	bodies     *bodyReader
	log        *zap.Logger
	deliveries *prometheus.CounterVec
}

// New returns the handler for POST requests from every supported git host.
func New(config Config) (http.Handler, error) {
	if err := config.Secrets.Validate(); err != nil {
		return nil, err
	}
	if config.Store == nil || config.Knows == nil {
		return nil, errors.New("the webhook needs both Store and Knows")
	}
	// Anyone can cause a refusal, so each message is logged five times a second at most.
	sampled := zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, time.Second, 5, 0)
	})
	return &handler{
		config: config,
		bodies: newBodyReader(),
		log:    cmp.Or(config.Log, zap.NewNop()).WithOptions(sampled),
		deliveries: promauto.With(config.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "hookd_webhook_deliveries_total",
			Help: "Webhook deliveries, by git host and HTTP status.",
		}, []string{"host", "code"}),
	}, nil
}

// answer is the reply to a delivery. Git hosts show its text to whoever set up the webhook.
type answer struct {
	status int
	text   string
}

func (a answer) Error() string { return a.text }

var (
	stored     = answer{http.StatusAccepted, "stored"}
	notAPush   = answer{http.StatusOK, "ignored: this event moves no ref"}
	unusedRepo = answer{http.StatusOK, "ignored: no application uses this repository"}

	errMethod      = answer{http.StatusMethodNotAllowed, "webhooks must be sent with POST"}
	errUnknownHost = answer{http.StatusUnauthorized, "the request has no credentials of a supported git host"}
	errSecret      = answer{http.StatusUnauthorized, "the signature, token or password is missing or wrong"}
	errStore       = answer{http.StatusServiceUnavailable, "the push could not be stored; try again"}
)

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := detectHost(r.Header)
	received := Delivery{ID: host.deliveryID(r.Header), Host: host.name, At: time.Now()}
	reply := h.receive(w, r, host, &received)
	if received.Status, received.Answer = reply.status, reply.text; h.config.OnDelivery != nil {
		h.config.OnDelivery(received)
	}
	h.deliveries.WithLabelValues(string(host.name), strconv.Itoa(reply.status)).Inc()
	level, message := zap.DebugLevel, "webhook received"
	if reply.status >= http.StatusBadRequest {
		level, message = zap.WarnLevel, "webhook refused"
	}
	if entry := h.log.Check(level, message); entry != nil {
		entry.Write(zap.String("host", string(host.name)), zap.String("delivery", received.ID),
			zap.String("remote", r.RemoteAddr), zap.Int("status", reply.status), zap.String("answer", reply.text))
	}
	if reply == errMethod {
		w.Header().Set("Allow", http.MethodPost)
	}
	http.Error(w, reply.text, reply.status) // plain text, whatever the status
}

func (h *handler) receive(w http.ResponseWriter, r *http.Request, host *gitHost, received *Delivery) answer {
	e, err := h.readEvent(w, r, host)
	if refusal, ok := errors.AsType[answer](err); ok {
		return refusal
	}
	if err != nil {
		return answer{http.StatusBadRequest, fmt.Sprintf("malformed payload: %.300s", err)}
	}
	if e == nil {
		return notAPush
	}
	if e.id == "" {
		e.id = rand.Text() // so that the logs can follow it all the same
	}
	pushes := e.pushes(h.config.Knows)
	received.ID, received.Pushes = e.id, pushes
	if len(pushes) == 0 {
		received.Pushes = e.pushes(func(string) bool { return true })
		return unusedRepo
	}
	if err := h.store(r.Context(), pushes); err != nil {
		h.log.Error("push could not be stored", zap.String("delivery", e.id), zap.String("repo", pushes[0].Repo), zap.Error(err))
		return errStore
	}
	return stored
}

// readEvent returns the checked event of an authentic request, or nil if it moves no ref.
func (h *handler) readEvent(w http.ResponseWriter, r *http.Request, host *gitHost) (*event, error) {
	// Set first: net/http also reads the body of a request that is refused unread.
	conn := http.NewResponseController(w)
	_ = conn.SetReadDeadline(time.Now().Add(h.bodies.timeout)) // only test recorders lack deadlines
	if r.Method != http.MethodPost {
		return nil, errMethod
	}
	if host == unknownHost {
		return nil, errUnknownHost
	}
	body, release, err := h.bodies.read(r, func() { _ = conn.SetReadDeadline(time.Now()) })
	defer release()
	if err != nil {
		return nil, err
	}
	d := delivery{header: r.Header, body: body}
	if !host.authentic(d, h.config.Secrets.of(host.name)) {
		return nil, errSecret
	}
	e, err := host.parse(d)
	if e == nil || err != nil {
		return nil, err
	}
	e.id = cmp.Or(e.id, host.deliveryID(r.Header))
	return e.checked()
}

// store sends the pushes of one event together, so that they can share a write.
func (h *handler) store(ctx context.Context, pushes []queue.Push) error {
	if len(pushes) == 1 {
		return h.config.Store.StorePush(ctx, pushes[0])
	}
	var group errgroup.Group
	for _, push := range pushes {
		group.Go(func() error { return h.config.Store.StorePush(ctx, push) })
	}
	return group.Wait()
}
