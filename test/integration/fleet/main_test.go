// Package fleet_test covers many apps at once: parents, ApplicationSets, projects and further clusters.
package fleet_test

import (
	"fmt"
	"testing"

	"github.com/hookd/hookd/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	trackingID = `.metadata.annotations.argocd\.argoproj\.io/tracking-id`
	uid        = ".metadata.uid"
	health     = ".status.health.status"
	enabled    = ".spec.syncPolicy.automated.enabled"
)

func waitSetCondition(e *harness.Env, set, kind, field, want string) {
	e.T.Helper()
	e.In(e.Control).WaitValue(harness.ApplicationSets, set, fmt.Sprintf(".status.conditions[?(@.type==%q)].%s", kind, field), want)
}

// refreshSet has a set run its generators, and waits until it has.
func refreshSet(e *harness.Env, set string) {
	e.T.Helper()
	control := e.In(e.Control)
	control.Patch(harness.ApplicationSets, set, `metadata: {annotations: {argocd.argoproj.io/application-set-refresh: "true"}}`)
	control.WaitValue(harness.ApplicationSets, set, `.metadata.annotations.argocd\.argoproj\.io/application-set-refresh`, "")
}
