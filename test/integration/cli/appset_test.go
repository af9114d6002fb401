package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/test/harness"
)

func TestASetIsTriedOutInspectedAndItsAppsPaused(t *testing.T) {
	s := newShell(harness.New(t))
	s.Commit(s.Repo, harness.Files{"fleet/one/a.yaml": harness.Versioned("one", "1"), "fleet/two/a.yaml": harness.Versioned("two", "1")})
	set := s.SetManifest("fleet", "spec: {template: {metadata: {labels: {set: fleet}}, spec: {syncPolicy: null}}}")
	s.run("appset list", 0, "No ApplicationSets")
	s.run("appset get fleet", 20, "no ApplicationSet fleet")
	s.pipe(set, "appset generate -", 0, "fleet/one", "fleet/two")
	s.pipe(strings.Replace(set, "{{.path.path}}", "{{.path", 1), "appset generate -", 1, "ApplicationSet fleet")
	s.pipe(harness.Patched(t, set, "spec: {strategy: {type: RollingSync}}"), "appset generate -", 1, "rollingSync.steps")
	s.run("appset generate absent.yaml", 1, "absent.yaml")
	assert.Empty(t, harness.Writes(s.api.Take(), "/"))

	control := s.In(s.Control)
	control.Create(harness.ApplicationSets, set)
	control.WaitExists(harness.Applications, "one")
	control.WaitExists(harness.Applications, "two")
	s.run("app sync -l set=fleet", 0, "one: sync of", "two: sync of")
	control.WaitValue(harness.ApplicationSets, "fleet", ".status.resourcesCount", "2")
	s.run("appset list", 0, "fleet  2")
	s.CreateApp("unrelated")
	assert.NotContains(t, s.run("appset get fleet", 0, "one", "two", "Synced"), "unrelated")
	assert.Len(t, decode[[]v1alpha1.ApplicationSet](s, "appset list", 0), 1)
	assert.Len(t, decode[[]v1alpha1.Application](s, "appset generate fleet", 0), 2)
	assert.Equal(t, "fleet\n:4\n", s.run("__complete appset get f", 0))

	s.run("app set two --revision other", 0, "may undo this")
	s.run("app pause one --reason incident", 0, "paused by")
	control.Patch(harness.ApplicationSets, "fleet", "spec: {template: {metadata: {labels: {revised: 'yes'}}}}")
	control.WaitValue(harness.Applications, "one", ".metadata.labels.revised", "yes")
	annotations := s.App("one").Annotations
	assert.Contains(t, annotations[actions.LastActionAnnotation], "paused auto-sync")
	assert.NotEmpty(t, annotations[actions.PausedByAnnotation])

	s.Push(harness.Files{"fleet": harness.Gone})
	control.WaitValue(harness.ApplicationSets, "fleet", `.status.conditions[?(@.type=="ResourcesUpToDate")].reason`, "DeletionNeedsApproval")
	s.run("appset get fleet", 0, "Problem:", "deletion-approved")
	s.run("appset list", 0, "finds nothing at all")
}
