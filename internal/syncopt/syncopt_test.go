package syncopt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
)

func TestEachOptionSetsItsOwnField(t *testing.T) {
	for text, want := range map[string]Options{
		"Prune=false": {Prune: No}, "Prune=confirm": {Prune: Confirm}, "Delete=false": {Delete: No}, "Delete=confirm": {Delete: Confirm},
		"PruneLast=true": {PruneLast: true}, "ConfigGC=enabled": {ConfigGC: true}, "PrunePropagationPolicy=orphan": {PrunePropagation: "Orphan"},
		"Validate=false": {SkipValidation: true}, "Validate=true": {}, "ServerSideApply=true": {},
		"SkipDryRunOnMissingResource=true": {SkipDryRun: true}, "ClientSideApplyMigration=false": {KeepClientSideManagers: true},
		"ApplyOutOfSyncOnly=true": {ApplyOutOfSyncOnly: true}, "CreateNamespace=true": {CreateNamespace: true},
		"FailOnSharedResource=true": {FailOnSharedResource: true}, "RespectIgnoreDifferences=true": {RespectIgnoredDifferences: true},
		"Replace=true ,  Force=true,": {Replace: true, Force: true},
		"Prune=false,Prune=true":      {Prune: No}, "Delete=confirm,Delete=true": {Delete: Confirm},
	} {
		got, problems := Parse([]string{text}, OnApp)
		assert.Equal(t, want, got, text)
		assert.Empty(t, problems, text)
	}
}

func TestAMistakeIsReportedAndAMistypedGuardStillGuards(t *testing.T) {
	for text, want := range map[string]Options{
		"Bogus=true": {}, "replace=true": {}, "Force": {}, "CreateNamespace=true": {},
		"Prune=False": {Prune: No}, "prune=false": {Prune: No}, "Delete = false": {Delete: No},
	} {
		got, problems := Parse([]string{text}, OnObject)
		assert.Equal(t, want, got, text)
		assert.Contains(t, strings.Join(problems, ""), text)
	}
}

func TestAnObjectOverridesConsentButCannotOptOutOfAFlag(t *testing.T) {
	app := Options{Prune: No, Delete: Confirm, Replace: true}
	assert.Equal(t, Options{Prune: Yes, Delete: Confirm, Replace: true, Force: true}, app.With(Options{Prune: Yes, Force: true}))
}

func TestAnnotationsBecomeDirectivesOrProblems(t *testing.T) {
	presync := []v1alpha1.HookType{v1alpha1.HookPreSync}
	for _, c := range []struct {
		name, value string
		want        Directives
		problems    int
	}{
		{compareOptionsAnnotation, "IgnoreExtraneous, IgnoreDifference=/a,IgnoreDifference=/b", Directives{Compare: Compare{IgnoreExtraneous: true, IgnoredFields: []string{"/a", "/b"}}}, 0},
		{compareOptionsAnnotation, "IgnoreDifference=spec,Bogus", Directives{}, 2},
		{waveAnnotation, " -2", Directives{Wave: -2}, 0},
		{waveAnnotation, "1.5", Directives{}, 1},
		{helmWeightAnnotation, "3", Directives{Wave: 3}, 0},
		{helmPolicyAnnotation, "keep", Directives{Options: Options{Delete: No}}, 0},
		{helmHookAnnotation, "crd-install", Directives{}, 0},
		{helmHookAnnotation, "pre-install,pre-upgrade", Directives{Hook: Hook{Is: true, Types: presync, DeleteBeforeCreation: true, DefaultPolicy: true}}, 0},
		{hookAnnotation, "Presync", Directives{Hook: Hook{Is: true, DeleteBeforeCreation: true, DefaultPolicy: true}}, 1},
	} {
		got := *ParseDirectives(map[string]string{c.name: c.value})
		assert.Len(t, got.Problems, c.problems, c.value)
		got.Problems = nil
		assert.Equal(t, c.want, got, c.value)
	}
}

func FuzzNothingBesideAGuardUndoesIt(f *testing.F) {
	for _, seed := range []string{"", "Prune=true", "Delete=confirm, Force=true", "PrunePropagationPolicy=", "=,=="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		got, _ := Parse([]string{rest + ",Prune=false,Delete=false," + rest}, OnApp)
		assert.Equal(t, []Consent{No, No}, []Consent{got.Prune, got.Delete})
	})
}

func FuzzSpacesAroundCommasChangeNoDirective(f *testing.F) {
	f.Add("Prune=false,Replace=true", "IgnoreExtraneous,IgnoreDifference=/a", "PreSync,Skip")
	f.Add(",", "IgnoreDifference=", "\x00")
	f.Fuzz(func(t *testing.T, sync, compare, hook string) {
		parse := func(comma string) *Directives {
			spaced := strings.NewReplacer(",", comma).Replace
			return ParseDirectives(map[string]string{OptionsAnnotation: spaced(sync), compareOptionsAnnotation: spaced(compare), hookAnnotation: spaced(hook)})
		}
		assert.Equal(t, parse(","), parse(" , "))
	})
}
