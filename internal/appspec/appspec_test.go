package appspec_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// app returns a valid Application with some YAML laid over it.
func app(t *testing.T, overlay string) *v1alpha1.Application {
	t.Helper()
	a := &v1alpha1.Application{}
	a.Spec.Source = &v1alpha1.ApplicationSource{RepoURL: "https://git.example.com/shop"}
	require.NoError(t, yaml.UnmarshalStrict([]byte(overlay), a))
	return a
}

func parse(t *testing.T, overlay string) *appspec.Spec {
	t.Helper()
	spec, err := appspec.Parse(app(t, overlay))
	require.NoError(t, err)
	return spec
}

func annotated(annotations string) string { return "metadata: {annotations: {" + annotations + "}}" }

func TestAFaultNamesItsField(t *testing.T) {
	for overlay, field := range map[string]string{
		"spec: {source: null}":                                              "spec.source or spec.sources",
		"spec: {sources: [{repoURL: a}, {path: b}]}":                        "spec.sources[1].repoURL",
		"spec: {sourceHydrator: {}}":                                        "spec.sourceHydrator",
		"spec: {syncPolicy: {syncOptions: [Prun=false]}}":                   "spec.syncPolicy.syncOptions",
		"spec: {syncPolicy: {retry: {backoff: {maxDuration: long}}}}":       "spec.syncPolicy.retry.backoff.maxDuration",
		"spec: {ignoreDifferences: [{kind: A, jqPathExpressions: ['.[']}]}": "spec.ignoreDifferences",
		annotated("hookd.io/paused-until: tomorrow"):                        "hookd.io/paused-until",
		annotated("hookd.io/min-sync-interval: -5m"):                        "hookd.io/min-sync-interval",
	} {
		_, err := appspec.Parse(app(t, overlay))
		assert.ErrorContains(t, err, field, overlay)
	}
}

func TestAutomatedIsOnUnlessAbsentOrDisabled(t *testing.T) {
	for policy, on := range map[string]bool{
		"null": false, "{}": false, "{automated: {}}": true, "{automated: {enabled: true}}": true, "{automated: {enabled: false, selfHeal: true}}": false,
	} {
		assert.Equal(t, on, parse(t, "spec: {syncPolicy: "+policy+"}").Automated != nil, policy)
	}
}

func TestARetryBlockReplacesTheDefaultOfFive(t *testing.T) {
	assert.EqualValues(t, 5, parse(t, "spec: {syncPolicy: {}}").Retry.Limit)
	assert.Zero(t, parse(t, "spec: {syncPolicy: {retry: {backoff: {duration: 1s}}}}").Retry.Limit)
}

func TestTheRetryDelayGrowsUpToItsMaximum(t *testing.T) {
	for _, c := range []struct {
		backoff string
		retries int64
		want    time.Duration
	}{
		{"null", 0, 5 * time.Second}, {"null", 2, 20 * time.Second}, {"null", 1 << 40, 3 * time.Minute},
		{"{duration: '7', factor: 3}", 1, 21 * time.Second},
		{"{maxDuration: 6s}", 1, 6 * time.Second},
		{"{duration: 0s, factor: 0}", 9, 100 * time.Millisecond},
	} {
		delay, err := appspec.RetryDelay(parse(t, "spec: {syncPolicy: {retry: {backoff: "+c.backoff+"}}}").Retry, c.retries)
		require.NoError(t, err)
		assert.Equal(t, c.want, delay, c.backoff)
	}
}

func TestAPauseHoldsUntilItsTime(t *testing.T) {
	for annotations, holds := range map[string]bool{
		"": false, "hookd.io/paused: ''": true, "hookd.io/paused-until: '2030-01-01T12:00:01Z'": true,
		"hookd.io/paused: incident, hookd.io/paused-until: '2030-01-01T12:00:00Z'": false,
	} {
		assert.Equal(t, holds, parse(t, annotated(annotations)).Pause.Holds(now), annotations)
	}
}

func TestOnlyATrueValueSkipsReconciling(t *testing.T) {
	for value, skips := range map[string]bool{"true": true, "1": true, "false": false, "yes": false} {
		assert.Equal(t, skips, appspec.SkipsReconcile(app(t, annotated(appspec.SkipReconcileAnnotation+": '"+value+"'"))), value)
	}
}

func TestAnApprovalCountsFromItsOwnSecondOn(t *testing.T) {
	approved := app(t, annotated(appspec.DeletionApprovedAnnotation+": '2030-01-01T12:00:00Z'"))
	assert.True(t, appspec.ApprovedSince(approved, now.Add(time.Millisecond)))
	assert.False(t, appspec.ApprovedSince(approved, now.Add(time.Second)))
	assert.False(t, appspec.ApprovedSince(app(t, "{}"), time.Time{}))
}

func TestNamespaceMetadataWithoutCreateNamespaceIsReported(t *testing.T) {
	spec := parse(t, "spec: {syncPolicy: {managedNamespaceMetadata: {labels: {a: b}}}}")
	assert.Nil(t, spec.NamespaceMetadata)
	assert.Len(t, spec.Warnings, 1)
}

func TestSourcesOutrankSource(t *testing.T) {
	assert.Equal(t, []v1alpha1.ApplicationSource{{RepoURL: "b"}}, appspec.Sources(app(t, "spec: {sources: [{repoURL: b}]}")))
}

func TestTheHistoryLimitIsTenUnlessSet(t *testing.T) {
	for limit, want := range map[string]int{"null": 10, "0": 0, "3": 3, "-1": 0} {
		assert.Equal(t, want, appspec.HistoryLimit(app(t, "spec: {revisionHistoryLimit: "+limit+"}")))
	}
}

func TestDependenciesAreListedOnce(t *testing.T) {
	assert.Equal(t, []string{"cache", "db"}, appspec.DependsOn(app(t, annotated("hookd.io/depends-on: 'db, cache,db'"))))
}

func TestAnIDLeadsBackToItsApp(t *testing.T) {
	names := appspec.Names{ControlNamespace: "hookd"}
	for id, want := range map[string][2]string{"web": {"hookd", "web"}, "team_web": {"team", "web"}} {
		namespace, name := names.Split(id)
		assert.Equal(t, want, [2]string{namespace, name})
		assert.Equal(t, id, names.Join(namespace, name))
	}
}

func TestAParentEnforcesOnlyWhileItHeals(t *testing.T) {
	const healing = "spec: {syncPolicy: {automated: {selfHeal: true}}}\n"
	assert.True(t, appspec.Enforces(app(t, healing), now))
	assert.False(t, appspec.Enforces(app(t, healing+annotated("hookd.io/paused: incident")), now))
	assert.False(t, appspec.Enforces(app(t, "spec: {syncPolicy: {automated: {}}}"), now))
}

func TestAParentToleratesPolicyEditsThatItIgnores(t *testing.T) {
	child := kube.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Name: "child"}
	for pointer, want := range map[string]bool{"/spec/syncPolicy/automated": true, "/spec/syncPolicy": true, "/spec/source": false} {
		parent := app(t, "spec: {ignoreDifferences: [{group: argoproj.io, kind: Application, jsonPointers: ["+pointer+"]}]}")
		assert.Equal(t, want, appspec.ToleratesPolicyEdits(parent, child, nil), pointer)
	}
}

func TestAnAppSeemsToReadItsFolderAndValueFiles(t *testing.T) {
	a := app(t, `spec: {source: {path: ./charts/web/, helm: {valueFiles: [../../envs/prod.yaml, /common.yaml, $values/team/web.yaml]}}}`)
	for _, path := range []string{"charts/web", "envs/prod.yaml", "common.yaml", "team/web.yaml"} {
		assert.True(t, appspec.SeemsToRead(a, map[string]bool{path: true}), path)
	}
	assert.False(t, appspec.SeemsToRead(a, map[string]bool{".": true, "charts": true, "envs": true, "envs/test.yaml": true}))
}

func TestOnlyTheThreeKnownFinalizersCascade(t *testing.T) {
	for suffix, want := range map[string]bool{"": true, "/foreground": true, "/background": true, "/other": false} {
		assert.Equal(t, want, appspec.Cascades(appspec.ResourcesFinalizer+suffix), suffix)
	}
}

func TestAStatusIsOutdatedByNewIgnoredDifferences(t *testing.T) {
	const status = "status: {sync: {comparedTo: {source: {repoURL: https://git.example.com/shop}}}}\n"
	assert.True(t, appspec.StatusIsOfSpec(app(t, status)))
	assert.False(t, appspec.StatusIsOfSpec(app(t, status+"spec: {ignoreDifferences: [{kind: Secret, jsonPointers: [/data]}]}")))
}
