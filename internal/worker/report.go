package worker

import (
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/dedupe"
)

// Report describes a pass whose findings are in the app's status.
type Report struct {
	App string
	// Delivery is the webhook delivery that led to the pass, if one did.
	Delivery string
	Began    time.Time
	// Application is as the pass left it. It is shared, and must not be changed.
	Application *v1alpha1.Application
	// RenderedAt is when the app was last rendered, perhaps by an earlier pass that was postponed or failed.
	RenderedAt time.Time
	// Decision is the first that automated sync made in this pass, if it made one.
	Decision dedupe.Decision
	// OperationEnded means that the operation in the status ended in this pass.
	OperationEnded bool
}

func (p *pass) report(delivery string, began time.Time) Report {
	return Report{
		App: p.id, Delivery: delivery, Began: began, Application: p.app,
		RenderedAt: p.renderedAt, Decision: p.decision, OperationEnded: p.justEnded,
	}
}
