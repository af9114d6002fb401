package worker

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/target"
	"github.com/hookd/hookd/internal/teardown"
)

const (
	// outageGrace is how long a cluster may fail to answer before its apps are shown as Unknown.
	outageGrace = 5 * time.Second
	// unservedPoll is how often an app looks for a kind that its cluster lacks.
	unservedPoll = 30 * time.Second
)

// resolve binds the app to its cluster and project, and drops whatever a change to any of the three has outdated.
func (p *pass) resolve() (err error) {
	if p.binding, err = p.Resolver.Bind(p.app); err != nil {
		p.boundTo, p.head = nil, nil
		return err
	}
	before, now := p.boundTo, p.binding
	p.boundTo = now
	sameSpec := before != nil && equality.Semantic.DeepEqual(before.App.Spec, p.app.Spec)
	if !sameSpec || !now.SameTerms(before) {
		p.spec, p.compared, p.pinnedCompared, p.orphansDue = nil, compare.Memory{}, compare.Memory{}, true
		p.outdate()
	} else if before.Cluster != now.Cluster {
		p.compared.ForgetAnswers()
		p.pinnedCompared.ForgetAnswers()
	}
	if before == nil || !sameSpec && !equality.Semantic.DeepEqual(appspec.Sources(before.App), appspec.Sources(p.app)) {
		p.notBefore = p.seenAt
		p.Resolver.Planner.Declare(p.id, appspec.RepoURLs(p.app))
	}
	if p.spec == nil || !maps.Equal(before.App.Annotations, p.app.Annotations) {
		p.spec, err = now.Spec()
	}
	return err
}

// outdate makes the next render a real one. The old set stays, to spare parsing what has not changed.
func (p *pass) outdate() { p.renderedAt = time.Time{} }

// render brings head up to date. It does nothing unless something that the app reads has changed.
func (p *pass) render(ctx context.Context) error {
	refresh, refreshing := p.app.Annotations[appspec.RefreshAnnotation]
	if refreshing || p.app.Operation != nil && !operation.Active(p.operation) {
		p.notBefore, p.orphansDue = p.seenAt, true
		p.outdate()
	}
	if p.auditing = refresh == "hard" || !time.Now().Before(p.auditAt); p.auditing {
		p.auditAt, p.orphansDue = p.nextAudit(), true
		p.compared = compare.Memory{}
		p.outdate()
	}
	p.thorough = refreshing || p.auditing

	if p.head == nil || p.renderedAt.IsZero() || outage.Is(p.headErr) || !p.Resolver.Planner.Current(p.id) || p.gainedKinds(ctx) {
		request := target.Request{NotBefore: p.notBefore}
		if p.head != nil {
			request.Previous = p.head.Set
		}
		p.head, p.headErr = p.Resolver.Render(ctx, p.binding, p.spec, request)
		p.renderedAt = time.Now()
		p.compared.ForgetAnswers()
	}
	if p.headErr == nil {
		p.finalizers = teardown.WithHookFinalizers(p.finalizers, p.head.Set.Hooks)
	}
	return p.headErr
}

// gainedKinds reports whether the cluster now serves a kind whose scope the last render had to guess.
func (p *pass) gainedKinds(ctx context.Context) bool {
	if p.headErr != nil {
		return false
	}
	now := time.Now()
	for _, gvk := range p.head.Set.Unserved {
		if _, err := p.binding.Cluster.Type(ctx, gvk, now); err == nil {
			return true
		}
	}
	return false
}

// announceClaims tells other apps what this one declares now.
func (p *pass) announceClaims() {
	if p.problem != nil {
		p.answerClaims()
		return
	}
	keys := make([]kube.Key, 0, len(p.head.Set.Resources))
	for _, o := range p.head.Set.Resources {
		// An app has no claim to what it may not touch.
		if p.binding.Permits(o.Key) == nil {
			keys = append(keys, o.Key)
		}
	}
	p.Claims.Declare(p.id, p.tick, p.binding.Cluster.Server(), keys)
	// Objects may have moved to a child that this pass has yet to create.
	if !slices.ContainsFunc(keys, func(key kube.Key) bool { return key.Is(kube.Application, kube.ApplicationSet) }) {
		p.answerClaims()
	}
}

func (p *pass) answerClaims() {
	// An app that its project refuses could take nothing over, however well it rendered.
	refused := p.binding != nil && p.binding.Refusal != nil
	failed := p.problem != nil && (p.headErr != nil || target.IsInvalid(p.problem)) && !refused && p.app.DeletionTimestamp == nil
	p.Claims.Answer(p.id, p.tick, failed)
}

func (p *pass) compareInput(set *desired.Set) compare.Input {
	server := p.binding.Cluster.Server()
	return p.binding.CompareInput(p.spec, set, func(app string, key kube.Key) bool {
		// Argo CD's apps keep whatever they have, since their status may lag behind git either way.
		return p.leftToArgoCD(app) || p.Claims.Declares(app, claims.Object{Server: server, Key: key})
	})
}

func (p *pass) leftToArgoCD(id string) bool { return p.IsArgoCDs(p.Apps.Get(p.Names.Split(id))) }

// followArgoCD looks again at the objects that Argo CD's apps keep, which no watch shows, when those apps change.
func (p *pass) followArgoCD(comparison *compare.Result) {
	for _, r := range comparison.Resources {
		if r.Owner != "" && p.leftToArgoCD(r.Owner) {
			p.compared.Forget(r.Key)
			p.Claims.Await(p.id, r.Owner)
		}
	}
}

func (p *pass) compare(ctx context.Context) error {
	input := p.compareInput(p.head.Set)
	comparison, err := p.compared.Compare(ctx, input)
	if err == nil && p.auditing {
		p.auditing = false
		if err := p.compared.Audit(ctx, input, comparison, p.spec.Compare.IncludeMutationWebhook); err != nil {
			// An audit that cannot finish takes nothing from what the watches show.
			p.auditAt = time.Now().Add(p.AuditInterval / 10)
		}
	}
	if p.comparison = comparison; err != nil {
		// Even a refusal is tried again: no event says that hookd has been given the permission it lacked.
		p.setback = err
		return err
	}
	var kept []kube.Key
	for _, r := range comparison.Filter((*compare.Resource).Extraneous) {
		kept = append(kept, r.Key)
	}
	p.Claims.Keep(p.id, kept)
	p.followArgoCD(comparison)
	if len(p.head.Set.Unserved) > 0 {
		p.lookAgainIn(unservedPoll)
	}
	return nil
}

// rideOutOutage keeps a brief outage of the cluster out of the status of an app that has one.
func (p *pass) rideOutOutage() error {
	if !outage.Is(p.problem) {
		return nil
	}
	p.setback = p.problem
	if p.failingSince.IsZero() {
		p.failingSince = time.Now()
	}
	if p.headErr == nil && !p.thorough && p.app.Status.Sync.Status != "" && time.Since(p.failingSince) < outageGrace {
		return p.problem
	}
	return nil
}
